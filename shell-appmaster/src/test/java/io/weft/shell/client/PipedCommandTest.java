package io.weft.shell.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipedCommandTest {
  @ParameterizedTest
  @CsvSource({"true, 0", "echo a, 125", "echo a >&2, 125", "seq 100000, 125", "echo a; exit 3, 3"})
  void aCommandWhoseOutputMetAFullDiskDoesNotSucceed(String script, int code) throws Exception {
    List<String> command = new ArrayList<>(List.of("setsid", "--wait"));
    command.addAll(PipedCommand.of(List.of("sh", "-c", script)).getValuesList());
    File full = new File("/dev/full");

    Process process = new ProcessBuilder(command).redirectOutput(full).redirectError(full).start();

    assertThat(process.waitFor()).isEqualTo(code);
  }
}
