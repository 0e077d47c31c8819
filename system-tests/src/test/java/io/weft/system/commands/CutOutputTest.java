package io.weft.system.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Workspace;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class CutOutputTest {
  @Test
  void aRunWhoseOutputPassedTheLogCapDoesNotReportSuccess() {
    try (Workspace shell = new Workspace()) {
      shell.configure("yarn-site.xml", Map.of("weft.nodemanager.container.max-log-mb", "1"));

      Outcome run = shell.weft("run", "seq", "1000000").refusedWith("stdout is incomplete");

      assertThat(run.stdout())
          .startsWith("1\n2\n")
          .contains("this log was cut here")
          .endsWith("\n1000000\n");
    }
  }
}
