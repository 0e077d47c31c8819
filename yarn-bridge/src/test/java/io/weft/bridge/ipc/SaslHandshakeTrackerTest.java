package io.weft.bridge.ipc;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SaslHandshakeTrackerTest {
  private final SaslHandshakeTracker handshake =
      new SaslHandshakeTracker(SaslHandshakeTracker.MAX_BYTES);
  private final ByteBuf bytes =
      Unpooled.buffer().writeBytes("hrpc".getBytes(US_ASCII)).writeMedium(9 << 16);

  @ParameterizedTest
  @ValueSource(ints = {SaslHandshakeTracker.MAX_BYTES, 2 << 20, -1})
  void aLengthPastTheLimitIsRefusedAtItsLastByte(int length) {
    bytes.writeInt(100).writeZero(100).writeInt(length);

    while (bytes.readableBytes() > 1) {
      assertThat(handshake.admits(bytes.readSlice(1))).isTrue();
    }

    assertThat(handshake.admits(bytes)).isFalse();
  }

  @Test
  void smallFramesCountTogether() {
    assertThat(handshake.admits(bytes.writeInt(0))).isTrue();
    assertThat(handshake.admits(Unpooled.buffer().writeZero(SaslHandshakeTracker.MAX_BYTES)))
        .isFalse();
  }
}
