package io.weft.mr.records;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * AES in counter mode, which encrypts and decrypts alike, in place and from any offset. A nonce
 * must never serve for two different texts. For one thread at a time.
 */
public final class AesCtrCipher {
  public static final int KEY_BYTES = 32;
  public static final int NONCE_BYTES = 12;

  private static final String TRANSFORMATION = "AES/CTR/NoPadding";

  /** A job may install another provider, which need not return each piece at once. */
  private static final String PROVIDER = "SunJCE";

  private static final int COUNTER_BYTES = 16;

  /** The JVM uses the processor's widest AES instructions only after thousands of calls. */
  private static final int PIECE_BYTES = 2048;

  private final SecretKey key;
  private final Cipher cipher;
  private final SecureRandom random = new SecureRandom();

  /** Given one array for both input and output, the JDK would copy it for each call. */
  private final byte[] piece = new byte[PIECE_BYTES];

  public AesCtrCipher(SecretKey key) {
    this.key = key;
    try {
      this.cipher = Cipher.getInstance(TRANSFORMATION, PROVIDER);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java has no " + TRANSFORMATION + " of " + PROVIDER, e);
    }
  }

  public static SecretKey newKey() {
    byte[] bytes = new byte[KEY_BYTES];
    new SecureRandom().nextBytes(bytes);
    return keyOf(bytes);
  }

  public static SecretKey keyOf(byte[] bytes) {
    return new SecretKeySpec(bytes, "AES");
  }

  public byte[] newNonce() {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    return nonce;
  }

  /** Goes to that byte of the nonce's stream. */
  public void seek(byte[] nonce, long offset) {
    ByteBuffer counter = ByteBuffer.allocate(COUNTER_BYTES).put(nonce, 0, NONCE_BYTES);
    long start = counter.getLong(Long.BYTES);
    long position = start + offset / COUNTER_BYTES;
    counter.putLong(Long.BYTES, position);
    if (Long.compareUnsigned(position, start) < 0) {
      counter.putLong(0, counter.getLong(0) + 1);
    }
    try {
      cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter.array()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This Java refuses the job's AES key", e);
    }
    apply(new byte[COUNTER_BYTES], 0, (int) (offset % COUNTER_BYTES));
  }

  /** Encrypts or decrypts the bytes where they lie, and moves on by as many. */
  public void apply(byte[] bytes, int offset, int length) {
    try {
      for (int done = 0; done < length; ) {
        int count = Math.min(length - done, PIECE_BYTES);
        cipher.update(bytes, offset + done, count, piece);
        System.arraycopy(piece, 0, bytes, offset + done, count);
        done += count;
      }
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("A stream cipher's output is as long as its input", e);
    }
  }
}
