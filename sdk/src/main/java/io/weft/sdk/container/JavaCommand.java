package io.weft.sdk.container;

import io.weft.common.containers.ContainerVariables;
import io.weft.proto.LaunchSpec;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts a JVM that has the node's installation of weft on its class path. */
public final class JavaCommand {
  private JavaCommand() {}

  /** Options and arguments arrive exactly as given: no shell splits or expands them. */
  public static LaunchSpec.Builder launch(
      List<String> jvmOptions, String mainClass, List<String> arguments) {
    return launch("", jvmOptions, mainClass, arguments);
  }

  /** The same, with a heap that is so many percent of whatever container it is started in. */
  public static LaunchSpec.Builder launchWithHeap(
      long percent, List<String> jvmOptions, String mainClass) {
    String heap = "-Xmx$((" + ContainerVariables.MEMORY_MB + " * " + percent + " / 100))m ";
    return launch(heap, jvmOptions, mainClass, List.of());
  }

  private static LaunchSpec.Builder launch(
      String unquoted, List<String> jvmOptions, String mainClass, List<String> arguments) {
    String words =
        Stream.of(jvmOptions, List.of(mainClass), arguments)
            .flatMap(List::stream)
            .map(JavaCommand::quoted)
            .collect(Collectors.joining(" "));
    return LaunchSpec.newBuilder()
        .setShell("exec \"$" + ContainerVariables.JAVA + "\" " + unquoted + words);
  }

  /** One word of a shell command. */
  public static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
