package io.weft.common.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * An ApplicationMaster's self-signed certificate. The JDK cannot make one, and loading Bouncy
 * Castle would slow every application's start, by as much as docs/reference/performance.md says.
 */
final class ThrowAwayCertificate {
  private static final int INTEGER = 0x02;
  private static final int BIT_STRING = 0x03;
  private static final int OBJECT_ID = 0x06;
  private static final int UTF8_STRING = 0x0c;
  private static final int UTC_TIME = 0x17;
  private static final int GENERALIZED_TIME = 0x18;
  private static final int SEQUENCE = 0x30;
  private static final int SET = 0x31;
  private static final byte[] COMMON_NAME = HexFormat.of().parseHex("550403");
  private static final byte[] ECDSA_WITH_SHA256 = HexFormat.of().parseHex("2a8648ce3d040302");

  /** Marks a first length byte that says how many more there are. */
  private static final int LONG_FORM = 0x80;

  private ThrowAwayCertificate() {}

  static X509Certificate of(KeyPair keys) throws GeneralSecurityException {
    byte[] serial = der(INTEGER, new byte[] {1});
    byte[] algorithm = der(SEQUENCE, der(OBJECT_ID, ECDSA_WITH_SHA256));
    byte[] subject = der(UTF8_STRING, "weft ApplicationMaster".getBytes(UTF_8));
    byte[] name = der(SEQUENCE, der(SET, der(SEQUENCE, der(OBJECT_ID, COMMON_NAME), subject)));
    byte[] start = der(UTC_TIME, "700101000000Z".getBytes(UTF_8));
    byte[] always = der(SEQUENCE, start, der(GENERALIZED_TIME, "99991231235959Z".getBytes(UTF_8)));
    byte[] key = keys.getPublic().getEncoded();
    byte[] body = der(SEQUENCE, serial, algorithm, name, always, name, key);
    byte[] signature =
        der(BIT_STRING, new byte[] {0}, ServerIdentity.sign(body, keys.getPrivate()));
    return Pem.certificate(der(SEQUENCE, body, algorithm, signature));
  }

  /** One value in ASN.1's binary form: its tag, its length and its parts. */
  private static byte[] der(int tag, byte[]... parts) {
    byte[] content = Bytes.concat(parts);
    if (content.length < LONG_FORM) {
      return Bytes.concat(new byte[] {(byte) tag, (byte) content.length}, content);
    }
    byte[] signed = BigInteger.valueOf(content.length).toByteArray();
    byte[] length = Arrays.copyOfRange(signed, signed[0] == 0 ? 1 : 0, signed.length);
    return Bytes.concat(
        new byte[] {(byte) tag, (byte) (LONG_FORM | length.length)}, length, content);
  }
}
