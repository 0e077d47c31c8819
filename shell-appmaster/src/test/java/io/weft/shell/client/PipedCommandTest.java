package io.weft.shell.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipedCommandTest {
  @ParameterizedTest
  @CsvSource({"true, 0", "echo a, 125", "echo a >&2, 125", "seq 100000, 125", "echo a; exit 3, 3"})
  void aCommandWhoseOutputMetAFullDiskDoesNotSucceed(String script, int code) throws Exception {
    List<String> command = new ArrayList<>(List.of("setsid", "--wait"));
    command.addAll(PipedCommand.of(List.of("sh", "-c", script), Duration.ZERO).getValuesList());
    File full = new File("/dev/full");

    Process process = new ProcessBuilder(command).redirectOutput(full).redirectError(full).start();

    assertThat(process.waitFor()).isEqualTo(code);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ./job.sh    | #!/bin/sh\\r\\ntrue\\r\\n         | Windows line ends
          ./job.sh    | #!/usr/bin/env sh\\r\\ntrue\\r\\n | Windows line ends
          bash job.sh | if true\\r\\nthen :; fi\\r\\n     | Windows line ends
          ./job.sh    | #! /no/python -u\\n              | to be run by /no/python,
          """)
  void aScriptThatCannotStartIsToldWhy(
      String words, String content, String cause, @TempDir Path folder) throws Exception {
    Path script = Files.writeString(folder.resolve("job.sh"), content.translateEscapes());
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwx------"));
    List<String> command = new ArrayList<>(List.of("setsid", "--wait"));
    command.addAll(PipedCommand.of(List.of(words.split(" ")), Duration.ZERO).getValuesList());

    Process process = new ProcessBuilder(command).directory(folder.toFile()).start();

    assertThat(process.getErrorStream()).asString(UTF_8).contains(cause);
    assertThat(process.waitFor()).isNotZero();
  }
}
