package io.weft.rm.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.security.RootSecrets;
import io.weft.proto.StoredRecord;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Seals a record as a nonce followed by AES-GCM of its protobuf. That hides applications' secrets
 * from ZooKeeper, and shows up any damage, or a record under another's name.
 */
final class RecordCipher {
  private static final String TRANSFORMATION = "AES/GCM/NoPadding";
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BYTES = 16;

  private final SecureRandom random = new SecureRandom();
  private final List<SecretKeySpec> keys;

  /** It seals with the newest secret, and opens what any of them has sealed. */
  RecordCipher(RootSecrets secrets) {
    keys =
        secrets.all().stream()
            .map(secret -> secret.derive("store records").toProto().getSecret().toByteArray())
            .map(bytes -> new SecretKeySpec(bytes, "AES"))
            .toList();
  }

  byte[] seal(StoredRecord record) {
    byte[] nonce = new byte[NONCE_BYTES];
    random.nextBytes(nonce);
    try {
      Cipher cipher = cipher(keys.get(0), Cipher.ENCRYPT_MODE, nonce, RecordNames.of(record));
      return Bytes.concat(nonce, cipher.doFinal(record.toByteArray()));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + TRANSFORMATION, e);
    }
  }

  /** Empty if the bytes are not what was sealed under that name. */
  Optional<StoredRecord> open(String name, byte[] sealed) {
    return keys.stream().map(key -> open(key, name, sealed)).flatMap(Optional::stream).findFirst();
  }

  private static Optional<StoredRecord> open(SecretKeySpec key, String name, byte[] sealed) {
    if (sealed.length < NONCE_BYTES + TAG_BYTES) {
      return Optional.empty();
    }
    try {
      Cipher cipher = cipher(key, Cipher.DECRYPT_MODE, Arrays.copyOf(sealed, NONCE_BYTES), name);
      return Optional.of(
          StoredRecord.parseFrom(cipher.doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES)));
    } catch (AEADBadTagException | InvalidProtocolBufferException damaged) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has " + TRANSFORMATION, e);
    }
  }

  private static Cipher cipher(SecretKeySpec key, int mode, byte[] nonce, String name)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance(TRANSFORMATION);
    cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce));
    cipher.updateAAD(name.getBytes(UTF_8));
    return cipher;
  }
}
