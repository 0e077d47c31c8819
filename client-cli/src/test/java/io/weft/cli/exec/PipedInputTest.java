package io.weft.cli.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PipedInputTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Test
  void itStreamsFromItsFirstByteToItsEnd() throws IOException {
    Pipe pipe = Pipe.open();
    PipedInput input = PipedInput.of(pipe.source());
    assertThat(input.isStreaming()).isFalse();

    pipe.sink().write(ByteBuffer.allocate(1));
    assertThat(input.read(0, PATIENCE)).isPresent();
    assertThat(input.isStreaming()).isTrue();

    pipe.sink().close();
    assertThat(input.read(1, PATIENCE)).isEmpty();
    assertThat(input.isStreaming()).isFalse();
  }
}
