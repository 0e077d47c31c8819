package io.weft.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class ContainerOutputTest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();

  @Test
  void aLogOnItsOwnShowsHalfALineAtOnce() {
    ContainerOutput.direct(out).accept(bytes("50%\r"));

    assertThat(out.toString(UTF_8)).isEqualTo("50%\r");
  }

  @Test
  void linesOfSeveralLogsNeverMix() {
    ContainerOutput first = ContainerOutput.inLines(out, "[0] ");
    ContainerOutput second = ContainerOutput.inLines(out, "[1] ");

    first.accept(bytes("one\ntw"));
    second.accept(bytes("uno\n\ndos"));
    first.accept(bytes("o\n"));
    second.end();
    first.end();

    assertThat(out.toString(UTF_8)).isEqualTo("[0] one\n[1] uno\n[1] \n[0] two\n[1] dos\n");
  }

  @Test
  void untaggedBytesAreUnchangedAndAnEndlessLineIsNotHeld() {
    byte[] endless = new byte[ContainerOutput.MAX_HELD_BYTES + 1];
    Arrays.fill(endless, (byte) 0xff);
    ContainerOutput output = ContainerOutput.inLines(out, "");

    output.accept(ByteString.copyFrom(endless));
    assertThat(out.toByteArray()).isEqualTo(endless);

    output.end();
    assertThat(out.toByteArray()).isEqualTo(endless);
  }

  private static ByteString bytes(String text) {
    return ByteString.copyFromUtf8(text);
  }
}
