package io.weft.cli.why;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.why.FailureDiagnosis.LogExcerpt;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.sdk.client.LogName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RootCauseTest {
  private static final String STREAMING =
      "java.lang.RuntimeException: subprocess failed with code 1\n\tat PipeMapper.close(PipeMapper.java:1)";

  @Test
  void ofAChainOfExceptionsTheInnermostCounts() {
    String trace =
        """
        Error: java.lang.RuntimeException: Error in configuring object
        \tat org.example.Main.error(Main.java:3)
        Caused by: java.io.FileNotFoundException: lookup.tsv
        \tSuppressed: java.io.IOException: closed
        \t... 9 more
        """;

    assertThat(FailureDiagnosis.cause(trace, Optional.empty()))
        .isEqualTo("java.io.FileNotFoundException: lookup.tsv");
  }

  @Test
  void theErrorThatATaskPickedOutBeatsWhatItsScriptSurvived() {
    String diagnostics = "The script exited with code 2: no id\nsh: jq: not found\n" + STREAMING;

    assertThat(FailureDiagnosis.cause(diagnostics, Optional.empty())).isEqualTo("no id");
  }

  @Test
  void aScriptsOwnErrorBeatsTheExceptionThatReportsItsExit() {
    String log =
        """
        Traceback (most recent call last):
          File "map.py", line 2, in <module>
            row['price']
        KeyError: 'price'
        """
            + STREAMING;

    assertThat(FailureDiagnosis.cause(STREAMING, errorIn(log))).isEqualTo("KeyError: 'price'");
  }

  @Test
  void anErrorThatWasSurvivedIsNotBlamedForAKill() {
    String killed = "It used 2.1 GiB of 2 GiB of memory.";

    assertThat(FailureDiagnosis.cause(killed, errorIn("WARN java.io.IOException: retrying")))
        .isEqualTo(killed);
  }

  @Test
  void anExcerptIsAroundTheErrorOrElseTheEnd() {
    List<String> lines =
        new ArrayList<>(IntStream.range(0, 100).mapToObj(n -> "line " + n).toList());
    LogName log =
        new LogName(new NodeId("host", 1), ContainerId.parse("container_1_1_1_1"), "stderr");

    assertThat(LogExcerpt.of(log, lines).lines()).endsWith("line 99");

    lines.set(50, "sh: 1: sorter: not found");
    LogExcerpt excerpt = LogExcerpt.of(log, lines);

    assertThat(excerpt.lines()).contains("line 49", "line 51").doesNotContain("line 99");
    assertThat(
            IntStream.range(0, excerpt.lines().size())
                .filter(excerpt::isError)
                .mapToObj(excerpt.lines()::get))
        .containsExactly("sh: 1: sorter: not found");
  }

  private static Optional<ErrorLine> errorIn(String log) {
    return ErrorLine.in(log.lines().toList());
  }
}
