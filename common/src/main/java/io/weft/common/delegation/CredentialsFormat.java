package io.weft.common.delegation;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.Credentials;

/** Reads and writes the files in which Hadoop keeps tokens. */
public final class CredentialsFormat {
  private static final ByteString WRITABLE_HEADER = ByteString.copyFromUtf8("HDTS\0");

  /** Its alias, identifier, password, kind and service. */
  private static final int FIELDS_OF_A_TOKEN = 5;

  /** Its alias and its bytes. */
  private static final int FIELDS_OF_A_SECRET = 2;

  private CredentialsFormat() {}

  /** No bytes mean no credentials. Padding after them, which Spark sends, is ignored. */
  public static Credentials read(ByteString file) {
    Credentials credentials = new Credentials();
    try {
      if (file.startsWith(WRITABLE_HEADER)) {
        DataInputStream body = stream(file.substring(WRITABLE_HEADER.size()));
        skipEntries(body, FIELDS_OF_A_TOKEN);
        skipEntries(body, FIELDS_OF_A_SECRET);
      }
      if (!file.isEmpty()) {
        credentials.readTokenStorageStream(stream(file));
      }
    } catch (IOException | RuntimeException e) {
      throw WeftException.invalidRequest(
          "The launch's tokens are not in the format of Hadoop's credentials files.");
    }
    return credentials;
  }

  public static ByteString write(Credentials credentials) {
    ByteString.Output file = ByteString.newOutput();
    try {
      credentials.writeTokenStorageToStream(new DataOutputStream(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.toByteString();
  }

  /** Hadoop allocates whatever length a field claims, so the claims are checked first. */
  private static void skipEntries(DataInputStream body, int fieldsEach) throws IOException {
    for (long left = (long) fieldsEach * WritableUtils.readVInt(body); left > 0; left--) {
      body.skipNBytes(WritableUtils.readVIntInRange(body, 0, body.available()));
    }
  }

  private static DataInputStream stream(ByteString bytes) {
    return new DataInputStream(bytes.newInput());
  }
}
