package io.weft.shell.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PipedCommandTest {
  @TempDir Path logs;

  @Test
  void reopeningAStreamLosesNothingAndTheExitCodeIsKept() throws Exception {
    Process command =
        start("sh", "-c", "echo a; echo b >/dev/stdout; echo c >&2; echo d >/dev/stderr; exit 3");

    assertThat(command.waitFor()).isEqualTo(3);
    assertThat(logs.resolve("stdout")).hasContent("a\nb\n");
    assertThat(logs.resolve("stderr")).hasContent("c\nd\n");
  }

  @Test
  void aSignalIsReportedByTheExitCodeAlone() throws Exception {
    assertThat(start("sh", "-c", "sleep 600 & kill -KILL $$").waitFor()).isEqualTo(137);
    assertThat(logs.resolve("stderr")).isEmptyFile();
  }

  @Test
  void lastWordsAfterSigtermToEveryProcessArrive() throws Exception {
    Process command = start("sh", "-c", "trap 'echo bye; exit 9' TERM; kill -TERM 0; sleep 600");

    assertThat(command.waitFor()).isEqualTo(9);
    assertThat(logs.resolve("stdout")).hasContent("bye\n");
  }

  @Test
  void aMissingProgramIsNamed() throws Exception {
    assertThat(start("no-such-program").waitFor()).isEqualTo(127);
    assertThat(logs.resolve("stderr")).content().contains("no-such-program: not found");
  }

  private Process start(String... command) throws IOException {
    List<String> words = new ArrayList<>(List.of("setsid", "--wait"));
    words.addAll(PipedCommand.of(List.of(command)).getValuesList());
    return new ProcessBuilder(words)
        .redirectOutput(Redirect.appendTo(logs.resolve("stdout").toFile()))
        .redirectError(Redirect.appendTo(logs.resolve("stderr").toFile()))
        .start();
  }
}
