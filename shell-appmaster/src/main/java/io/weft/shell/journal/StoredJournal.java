package io.weft.shell.journal;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.weft.sdk.journal.DamagedJournalException;
import io.weft.sdk.journal.JournalReader;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The messages of an earlier master's file, in the present format or in format 1. */
final class StoredJournal implements Closeable {
  /**
   * Comes before the journal proper: a header of format 1 that names format 2. Otherwise a master
   * of the first release, on a node not yet upgraded, would take the file for an empty one.
   */
  static final byte[] PREFIX = {2, 8, 2};

  private static final String MAGIC_START = "weft";

  private final InputStream in;
  private final String name;

  /** Null for format 1, which has only a length before each message. */
  private final @Nullable JournalReader reader;

  private long position;

  StoredJournal(InputStream file, String name) throws IOException {
    this.in = new BufferedInputStream(file);
    this.name = name;
    if (isFormat1(in)) {
      this.reader = null;
    } else {
      in.readNBytes(PREFIX.length);
      this.reader = new JournalReader(in, name);
    }
  }

  /** A message that is cut short ends its file. Nothing was launched on the strength of it. */
  <T> Optional<T> next(Parser<T> parser) throws IOException {
    if (reader == null) {
      return nextOfFormat1(parser);
    }
    Optional<byte[]> body = reader.next();
    return body.isEmpty() ? Optional.empty() : Optional.of(reader.parse(body.get(), parser));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  /** It begins with its header's length, then the tag and the value of the field "format". */
  private static boolean isFormat1(InputStream in) throws IOException {
    int length = PREFIX.length + MAGIC_START.length();
    in.mark(length);
    byte[] start = in.readNBytes(length);
    in.reset();
    int tagAt = start.length > 0 && start[0] < 0 ? 2 : 1;
    return start.length > tagAt + 1
        && start[tagAt] == PREFIX[1]
        && start[tagAt + 1] == 1
        && !new String(start, StandardCharsets.US_ASCII).endsWith(MAGIC_START);
  }

  private <T> Optional<T> nextOfFormat1(Parser<T> parser) throws IOException {
    int first = in.read();
    try {
      int length = first < 0 ? 0 : CodedInputStream.readRawVarint32(first, in);
      byte[] message = in.readNBytes(Math.max(0, length));
      if (length > 0 && message.length == length) {
        T parsed = parser.parseFrom(message);
        position += CodedOutputStream.computeUInt32SizeNoTag(length) + length;
        return Optional.of(parsed);
      }
    } catch (InvalidProtocolBufferException e) {
      // Whether this is the end shows in what follows.
    }
    if (in.read() > 0) {
      throw new DamagedJournalException(name, position);
    }
    return Optional.empty();
  }
}
