package io.weft.cli.logs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.LogName;
import java.util.List;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class LogSelectionTest {
  private static final String APPLICATION = "application_1_0001";
  private static final List<Entry> LOGS =
      List.of(
          log(1, 1, "stderr"),
          log(1, 2, "stderr"),
          log(1, 2, "stdout"),
          log(2, 1, "stderr"),
          log(2, 2, "gc.log"),
          log(2, 1, "containers.tsv"),
          log(2, 2, "rolled-20300131T170000.000Z/gc.log"));

  @ParameterizedTest
  @CsvSource({
    "-applicationId application_1_0001, 0 1 2 3 4 6",
    "application_1_0001 -log_files * -clusterId c, 0 1 2 3 4 6",
    "application_1_0001 -log_files_pattern ^gc, 4 6",
    "application_1_0001 -log_files rolled-20300131T170000.000Z/gc.log, 6",
    "container_e01_1_0001_01_000002, 1 2",
    "-applicationAttemptId appattempt_1_0001_000002, 3 4 6",
    "application_1_0001 -am ALL, 0 3",
    "application_1_0001 -am 1, 0",
    "application_1_0001 -am -1, 3",
    "application_1_0001 -log_files stdout gc.log, 2 4 6",
    "application_1_0001 -log_files containers.tsv, 5",
    "application_1_0001 -log_files_pattern ^std, 0 1 2 3",
    "application_1_0001 -nodeAddress host:2 -appOwner ada, 1 2 4 6"
  })
  void yarnsFlagsSelectLogs(String arguments, String indexes) {
    LogSelection selection = parse(arguments);

    assertThat(selection.application()).hasToString(APPLICATION);
    assertThat(selection.of(LOGS).stream().map(log -> Integer.toString(LOGS.indexOf(log))))
        .containsExactly(indexes.split(" "));
  }

  @Test
  void idsOfDifferentApplicationsAreRefused() {
    assertThatThrownBy(
            parse(APPLICATION + " -containerId container_e01_1_0002_01_000001")::application)
        .hasMessageContaining("different applications");
  }

  private static LogSelection parse(String arguments) {
    return CommandLine.populateCommand(new LogSelection(), arguments.split(" "));
  }

  private static Entry log(int attempt, int container, String file) {
    ContainerId id =
        ContainerId.of(ApplicationId.parse(APPLICATION).attempt(attempt), 1, container);
    return new Entry(
        new LogName(new NodeId("host", container), id, file), 0, 0, false, OptionalLong.empty());
  }
}
