package io.weft.mr.records;

import static org.assertj.core.api.Assertions.assertThat;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.IvParameterSpec;
import org.junit.jupiter.api.Test;

class AesCtrCipherTest {
  private final SecretKey key = AesCtrCipher.newKey();
  private final AesCtrCipher stream = new AesCtrCipher(key);

  @Test
  void fromAnyOffsetItIsWhatTheJdkMakesInOneGo() throws GeneralSecurityException {
    byte[] nonce = stream.newNonce();
    byte[] whole = fromJdk(Arrays.copyOf(nonce, 16), 10_000);

    for (int offset : new int[] {0, 1, 15, 16, 17, 2048, 4099, 10_000}) {
      byte[] rest = new byte[whole.length];
      stream.seek(nonce, offset);
      stream.apply(rest, offset, rest.length - offset);

      assertThat(Arrays.copyOfRange(rest, offset, rest.length))
          .isEqualTo(Arrays.copyOfRange(whole, offset, whole.length));
    }
  }

  @Test
  void theCounterCarriesIntoTheNonceAt64Gibibytes() throws GeneralSecurityException {
    byte[] counter = new byte[16];
    Arrays.fill(counter, 8, 16, (byte) -1);
    byte[] next = new byte[16];

    stream.seek(Arrays.copyOf(counter, AesCtrCipher.NONCE_BYTES), 64L << 30);
    stream.apply(next, 0, next.length);

    assertThat(fromJdk(counter, 32)).endsWith(next);
  }

  private byte[] fromJdk(byte[] counter, int length) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/CTR/NoPadding");
    cipher.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(counter));
    return cipher.doFinal(new byte[length]);
  }
}
