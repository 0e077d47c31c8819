package io.weft.sdk.journal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.MessageLite;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.zip.CRC32C;

/** A journal's bytes: a name and a version, then for each record its length, CRC32C and body. */
public final class JournalFormat {
  public static final int VERSION = 1;
  static final int MAX_RECORD_BYTES = 4 << 20;
  static final byte[] MAGIC = "weft-journal".getBytes(US_ASCII);

  private JournalFormat() {}

  public static void writeHeader(DataOutputStream out) throws IOException {
    out.write(MAGIC);
    out.writeInt(VERSION);
  }

  public static void writeRecord(DataOutputStream out, MessageLite record) throws IOException {
    byte[] body = record.toByteArray();
    if (body.length > MAX_RECORD_BYTES) {
      throw new IOException("A record of " + body.length + " bytes is too large for the journal");
    }
    out.writeInt(body.length);
    out.writeInt(checksum(body));
    out.write(body);
  }

  static int checksum(byte[] body) {
    CRC32C checksum = new CRC32C();
    checksum.update(body);
    return (int) checksum.getValue();
  }
}
