package io.weft.cli.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShippingCheckTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ln -s nowhere a/x           | /a/x is a link to nowhere,
          ln -s x a/x                 | /a/x is a link to x,
          ln -s .. a/x                | /a/x is a link to a folder above it
          mkfifo a/x                  | /a/x is a named pipe
          ln -s /dev/zero a/x         | /a/x is a device
          touch a/$(printf 'x\\377')  | has a name that is not text
          """)
  void whatCannotBeCopiedIsNamedWithItsCause(String setUp, String cause, @TempDir Path folder)
      throws Exception {
    run("mkdir a b; touch 'b/ a:#%?*'; ln -s ../b a/shared", folder);
    ShippingCheck.require(folder);
    run(setUp, folder);

    assertThatThrownBy(() -> ShippingCheck.require(folder)).hasMessageContaining(cause);
  }

  private static void run(String script, Path folder) throws Exception {
    Process shell = new ProcessBuilder("sh", "-c", script).directory(folder.toFile()).start();
    assertThat(shell.waitFor()).isZero();
  }
}
