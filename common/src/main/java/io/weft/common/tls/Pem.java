package io.weft.common.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.weft.common.errors.WeftException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;

/** Certificates and keys as text. Whatever stands between the blocks is ignored. */
final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----((?:[^-]++|-(?!----))*+)-----END \\1-----");
  private static final String CERTIFICATE = "CERTIFICATE";
  private static final String PRIVATE_KEY = "PRIVATE KEY";
  private static final int LINE_CHARS = 64;

  private Pem() {}

  /**
   * At least one.
   *
   * @param origin names the text in messages
   */
  static List<X509Certificate> certificates(String text, String origin) {
    List<X509Certificate> certificates = new ArrayList<>();
    for (MatchResult block : blocks(text, CERTIFICATE)) {
      try {
        certificates.add(certificate(content(block)));
      } catch (CertificateException | IllegalArgumentException e) {
        throw WeftException.invalidConfiguration(
            origin + " has a damaged certificate. Copy the file again.");
      }
    }
    if (certificates.isEmpty()) {
      throw WeftException.invalidConfiguration(
          origin + " has no certificate in PEM form, from BEGIN CERTIFICATE to END CERTIFICATE.");
    }
    return List.copyOf(certificates);
  }

  static X509Certificate certificate(byte[] encoded) throws CertificateException {
    return (X509Certificate)
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(encoded));
  }

  /** Reads PKCS #8, and OpenSSL's older forms for RSA and EC, as a key of the other's kind. */
  static PrivateKey privateKey(String text, PublicKey counterpart, String origin) {
    List<MatchResult> keys = blocks(text, PRIVATE_KEY);
    if (keys.isEmpty()) {
      throw WeftException.invalidConfiguration(origin + " has no private key in PEM form.");
    }
    MatchResult block = keys.get(0);
    if (block.group().contains("ENCRYPTED")) {
      throw WeftException.invalidConfiguration(
          "The key in %s has a passphrase. Save it without: openssl pkey -in FILE -out NEW"
              .formatted(origin));
    }
    try {
      byte[] encoded = content(block);
      if (!block.group(1).equals(PRIVATE_KEY)) {
        var algorithm = SubjectPublicKeyInfo.getInstance(counterpart.getEncoded()).getAlgorithm();
        encoded = new PrivateKeyInfo(algorithm, encoded).getEncoded();
      }
      return KeyFactory.getInstance(counterpart.getAlgorithm())
          .generatePrivate(new PKCS8EncodedKeySpec(encoded));
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw WeftException.invalidConfiguration(
          "The key in %s is damaged, or is not the %s key that the certificate needs."
              .formatted(origin, counterpart.getAlgorithm()));
    }
  }

  static String of(X509Certificate certificate) {
    return block(CERTIFICATE, Certificates.encoded(certificate));
  }

  static String of(PrivateKey key) {
    return block(PRIVATE_KEY, key.getEncoded());
  }

  private static List<MatchResult> blocks(String text, String labelEnd) {
    return BLOCK.matcher(text).results().filter(each -> each.group(1).endsWith(labelEnd)).toList();
  }

  private static byte[] content(MatchResult block) {
    return Base64.getMimeDecoder().decode(block.group(2));
  }

  private static String block(String label, byte[] content) {
    String lines =
        Base64.getMimeEncoder(LINE_CHARS, "\n".getBytes(US_ASCII)).encodeToString(content);
    return "-----BEGIN " + label + "-----\n" + lines + "\n-----END " + label + "-----\n";
  }
}
