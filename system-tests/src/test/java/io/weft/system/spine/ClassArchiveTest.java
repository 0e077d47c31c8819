package io.weft.system.spine;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.NewerJava;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ClassArchiveTest {
  @Test
  void theFirstCommandBuildsAnArchiveThatLaterOnesMap() {
    assertArchiveIsBuiltAndMapped(System.getProperty("java.home"));
  }

  @Test
  @Tag("slow")
  void java25MapsItsArchiveToo() throws IOException {
    assertArchiveIsBuiltAndMapped(NewerJava.home());
  }

  private static void assertArchiveIsBuiltAndMapped(String javaHome) {
    Prerequisites.require(
        Files.exists(Distribution.ROOT.resolve("lib/classes.list")),
        "a build whose trial jobs ran");
    try (Workspace workspace = new Workspace()) {
      assertThat(sourceOfHadoopsClasses(workspace, javaHome)).contains("hadoop-common");

      Patience.await().until(() -> workspace.processes().isEmpty());

      assertThat(sourceOfHadoopsClasses(workspace, javaHome)).contains("shared objects file");
    }
  }

  private static String sourceOfHadoopsClasses(Workspace workspace, String javaHome) {
    ProcessBuilder command = workspace.command("fs", "-test", "-d", ".");
    command.environment().put("JAVA_HOME", javaHome);
    command.environment().remove("WEFT_CLASS_ARCHIVE");
    command.environment().put("WEFT_OPTS", "-Xlog:class+load");
    return workspace
        .start(command)
        .awaitExit()
        .succeeded()
        .stdout()
        .lines()
        .filter(line -> line.contains(" org.apache.hadoop.conf.Configuration "))
        .findFirst()
        .orElseThrow();
  }
}
