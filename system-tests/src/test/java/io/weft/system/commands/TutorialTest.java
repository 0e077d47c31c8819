package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The code in docs/writing-applications.md is compiled and run as it stands there. */
class TutorialTest {
  private static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
  private static final String IMPORTS =
      Stream.of(
              "java.io",
              "java.util",
              "java.util.concurrent",
              "org.apache.hadoop.conf",
              "io.weft.proto",
              "io.weft.common.cluster",
              "io.weft.common.config",
              "io.weft.common.ids",
              "io.weft.common.loop",
              "io.weft.common.resources",
              "io.weft.sdk.client",
              "io.weft.sdk.container",
              "io.weft.sdk.files",
              "io.weft.sdk.master")
          .map(name -> "import " + name + ".*;\n")
          .collect(Collectors.joining());

  private final Workspace shell = TestCluster.shared().workspace();

  @Test
  void theTutorialsFrameworkRuns() throws IOException {
    String page = Files.readString(Distribution.CHECKOUT.resolve("docs/writing-applications.md"));
    List<String> blocks = JAVA_BLOCK.matcher(page).results().map(block -> block.group(1)).toList();
    String client =
        "public class Submit { public static void main(String[] args) throws IOException {%s}}"
            .formatted(blocks.get(0));
    Path folder = shell.newPath("tutorial");
    Path jar = shell.root().resolve("greeter.jar");

    runTool(
        "javac",
        "-proc:none",
        "-cp",
        installedJars(),
        shell.write(folder.resolve("Submit.java"), IMPORTS + client),
        shell.write(folder.resolve("Greeter.java"), IMPORTS + blocks.get(1)));
    runTool("jar", "--create", "--file", jar, "-C", folder, ".");

    assertThat(shell.weft("jar", jar, "Submit").succeeded().stdout())
        .isEqualTo("FINAL_SUCCEEDED\n");
  }

  private static String installedJars() throws IOException {
    try (Stream<Path> files = Files.walk(Distribution.ROOT.resolve("lib"))) {
      return files
          .map(Path::toString)
          .filter(name -> name.endsWith(".jar"))
          .collect(Collectors.joining(":"));
    }
  }

  private static void runTool(String name, Object... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter printer = new PrintWriter(output, true);
    String[] words = Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new);
    int exitCode = ToolProvider.findFirst(name).orElseThrow().run(printer, printer, words);
    assertThat(exitCode).as("%s", output).isZero();
  }
}
