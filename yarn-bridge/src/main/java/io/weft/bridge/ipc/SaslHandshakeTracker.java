package io.weft.bridge.ipc;

import io.netty.buffer.ByteBuf;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcResponseHeaderProto;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos.RpcSaslProto;

/**
 * Follows the start of one connection, until Hadoop's server says that the peer has authenticated.
 * Each way, the bytes are frames that start with their length.
 */
final class SaslHandshakeTracker {
  /**
   * All that a peer may send or announce until then, besides a ticket. A token takes under 2 KiB.
   */
  static final int MAX_BYTES = 8 << 10;

  /** "hrpc", the version, the class of service and the kind of authentication. */
  private static final int PREAMBLE_BYTES = 7;

  private final int maxBytes;

  private long received;
  private long nextFrameAt = PREAMBLE_BYTES;
  private long requestLength;

  private final ByteArrayOutputStream reply = new ByteArrayOutputStream();
  private int replyLengthBytes;
  private int replyLength;

  SaslHandshakeTracker(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** Whether these next bytes of the peer keep it within the limit. It does not consume them. */
  boolean admits(ByteBuf bytes) {
    for (int i = bytes.readerIndex(); i < bytes.writerIndex(); i++) {
      if (received++ >= nextFrameAt) {
        requestLength = requestLength << Byte.SIZE | bytes.getUnsignedByte(i);
      }
      if (received == nextFrameAt + Integer.BYTES) {
        nextFrameAt = received + requestLength;
        requestLength = 0;
      }
      if (nextFrameAt > maxBytes) {
        return false;
      }
    }
    return true;
  }

  /** Whether these next bytes of the server accept the peer. It does not consume them. */
  boolean succeedsWith(ByteBuf bytes) throws IOException {
    for (int i = bytes.readerIndex(); i < bytes.writerIndex(); i++) {
      if (replyLengthBytes < Integer.BYTES) {
        replyLength = replyLength << Byte.SIZE | bytes.getUnsignedByte(i);
        replyLengthBytes++;
        continue;
      }
      reply.write(bytes.getByte(i));
      if (reply.size() == replyLength) {
        if (isSuccess(new ByteArrayInputStream(reply.toByteArray()))) {
          return true;
        }
        reply.reset();
        replyLengthBytes = 0;
        replyLength = 0;
      }
    }
    return false;
  }

  private static boolean isSuccess(InputStream frame) throws IOException {
    RpcResponseHeaderProto header = RpcResponseHeaderProto.parseDelimitedFrom(frame);
    return header.getCallId() == Server.AuthProtocol.SASL.callId
        && header.getStatus() == RpcResponseHeaderProto.RpcStatusProto.SUCCESS
        && RpcSaslProto.parseDelimitedFrom(frame).getState() == RpcSaslProto.SaslState.SUCCESS;
  }
}
