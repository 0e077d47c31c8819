package io.weft.mr.runs;

import com.google.common.collect.ObjectArrays;
import io.weft.mr.records.AesCtrCipher;
import io.weft.mr.records.BigEndianBytes;
import io.weft.mr.records.ByteSlice;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import javax.crypto.SecretKey;

/**
 * Encrypts each block's content by itself, under a random nonce. The checksum is of what is stored,
 * so blocks are served, checked and copied without the key. For one thread at a time.
 */
final class BlockCipher {
  /** The nonce, and an encrypted zero that shows a reader whether it has the right key. */
  private static final int PREFIX_BYTES = AesCtrCipher.NONCE_BYTES + Integer.BYTES;

  private final AesCtrCipher stream;

  BlockCipher(SecretKey key) {
    this.stream = new AesCtrCipher(key);
  }

  /** As {@link BlockFormat#write}. It encrypts the parts where they lie, and leaves them so. */
  int write(OutputStream out, int plainLength, ByteSlice... parts) throws IOException {
    return write(stream.newNonce(), out, plainLength, parts);
  }

  /** For parts that are still needed, and that the heap may be too small to copy. */
  int writeAndRestore(OutputStream out, int plainLength, ByteSlice... parts) throws IOException {
    byte[] nonce = stream.newNonce();
    try {
      return write(nonce, out, plainLength, parts);
    } finally {
      stream.seek(nonce, Integer.BYTES);
      apply(parts);
    }
  }

  /** Decrypts the content where it lies, and narrows the slice to it. False for another key's. */
  boolean decrypt(ByteSlice stored) {
    if (stored.length() < PREFIX_BYTES) {
      return false;
    }
    int checkOffset = stored.offset() + AesCtrCipher.NONCE_BYTES;
    stream.seek(Arrays.copyOfRange(stored.bytes(), stored.offset(), checkOffset), 0);
    stream.apply(stored.bytes(), checkOffset, stored.length() - AesCtrCipher.NONCE_BYTES);
    stored.set(stored.bytes(), stored.offset() + PREFIX_BYTES, stored.length() - PREFIX_BYTES);
    return BigEndianBytes.getInt(stored.bytes(), checkOffset) == 0;
  }

  private int write(byte[] nonce, OutputStream out, int plainLength, ByteSlice[] parts)
      throws IOException {
    ByteSlice prefix = new ByteSlice();
    prefix.set(Arrays.copyOf(nonce, PREFIX_BYTES), 0, PREFIX_BYTES);
    stream.seek(nonce, 0);
    stream.apply(prefix.bytes(), AesCtrCipher.NONCE_BYTES, Integer.BYTES);
    apply(parts);
    return BlockFormat.write(out, plainLength, ObjectArrays.concat(prefix, parts));
  }

  private void apply(ByteSlice[] parts) {
    for (ByteSlice part : parts) {
      stream.apply(part.bytes(), part.offset(), part.length());
    }
  }
}
