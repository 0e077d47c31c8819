package io.weft.shell.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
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

  @Test
  void outputIsKeptUnderAPathThatLacksTheNodesPrograms() throws Exception {
    List<String> command = new ArrayList<>(List.of("setsid", "--wait", "env", "PATH=/in/an/image"));
    command.addAll(
        PipedCommand.of(List.of("/bin/sh", "-c", "echo out; echo err >&2"), Duration.ZERO)
            .getValuesList());

    Process process = new ProcessBuilder(command).start();

    assertThat(process.getInputStream()).hasContent("out");
    assertThat(process.getErrorStream()).hasContent("err");
    assertThat(process.waitFor()).isZero();
  }

  /** The second column is a shell command that makes the files. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ./job    | printf '#!/bin/sh\\r\\ntrue\\r\\n' >job               | Windows line ends
          ./job    | printf '#!/usr/bin/env sh\\r\\ntrue\\r\\n' >job       | Windows line ends
          bash job | printf 'if true\\r\\nthen :; fi\\r\\n' >job           | Windows line ends
          ./job    | printf '#! /no/python -u\\n' >job                     | to be run by /no/python,
          ./job    | printf '\\357\\273\\277#!/bin/perl\\nprint(1)\\n' >job | byte order mark
          ./job    | printf '\\377\\376#\\0!\\0/\\0\\n\\0' >job             | UTF-16
          ./job.py | echo 'print(1)' >job.py                               | no #! line
          ./job    | printf 'MZ\\220\\0\\3\\0' >job                         | for Windows
          ./job    | cp /bin/true job; echo >b; dd if=b of=job bs=1 seek=18 conv=notrunc | processor
          ./job    | sed 's,/ld-linux,/ld-other,' /bin/true >job           | to be loaded by /lib
          ./a/job  | mkdir a; touch a/job                                  | is not executable
          ./job    | mkdir job                                             | is a folder
          ./job    | ln -s /no/job job                                     | is a link to /no/job,
          ./job    | true                                                  | along with -f
          bash job | true                                                  | along with -f
          job      | touch job                                             | Write ./job.
          job      | true                                                  | is not on the PATH
          """)
  void aCommandThatCannotStartIsToldWhy(
      String words, String setUp, String cause, @TempDir Path folder) throws Exception {
    assertThat(stderrOfFailure(words, setUp, folder)).containsPattern("weft: .*\\Q" + cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ./job     | printf '#!/bin/sh\\nexit 127\\n' >job
          ./job     | cp /bin/false job
          /usr/bin/env ./data | touch data
          false     | printf 'data\\r\\n' >false
          sh -c job | printf 'exit 1\\r\\n' >job
          """)
  void aCommandThatFailsByItselfIsNot(String words, String setUp, @TempDir Path folder)
      throws Exception {
    assertThat(stderrOfFailure(words, setUp, folder)).doesNotContain("weft: ");
  }

  private static String stderrOfFailure(String words, String setUp, Path folder) throws Exception {
    new ProcessBuilder("sh", "-c", setUp + "; chmod +x job*")
        .directory(folder.toFile())
        .start()
        .waitFor();
    List<String> command = new ArrayList<>(List.of("setsid", "--wait"));
    command.addAll(PipedCommand.of(List.of(words.split(" ")), Duration.ZERO).getValuesList());
    Process process = new ProcessBuilder(command).directory(folder.toFile()).start();

    String stderr = new String(process.getErrorStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).isNotZero();
    return stderr;
  }
}
