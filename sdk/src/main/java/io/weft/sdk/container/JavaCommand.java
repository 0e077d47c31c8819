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
    String words =
        Stream.of(jvmOptions, List.of(mainClass), arguments)
            .flatMap(List::stream)
            .map(JavaCommand::quoted)
            .collect(Collectors.joining(" "));
    return LaunchSpec.newBuilder().setShell("exec \"$" + ContainerVariables.JAVA + "\" " + words);
  }

  /** One word of a shell command. */
  public static String quoted(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }
}
