package io.weft.rm.usage;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.time.Duration;

/** What the stored records of usage have in common. usage.proto describes them. */
final class UsageFormat {
  static final int VERSION = 1;
  static final long DAY_MS = Duration.ofDays(1).toMillis();

  private UsageFormat() {}

  static int dayOf(long wallMs) {
    return Ints.saturatedCast(wallMs / DAY_MS);
  }

  static <T> T parse(Parser<T> parser, ByteString part) {
    try {
      return parser.parseFrom(part);
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException("The store has authenticated the record that has this", e);
    }
  }
}
