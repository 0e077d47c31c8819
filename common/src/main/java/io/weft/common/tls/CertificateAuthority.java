package io.weft.common.tls;

import com.google.common.net.InetAddresses;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** The cluster's own CA. Only the set-up commands use it. */
public final class CertificateAuthority {
  /** Whom a certificate is for, which it states as its organizational unit. */
  public enum Holder {
    RESOURCE_MANAGER("weft-resourcemanager"),
    NODE(Certificates.NODE_UNIT),
    ZOOKEEPER("weft-zookeeper");

    private final String unit;

    Holder(String unit) {
      this.unit = unit;
    }
  }

  private static final Duration LIFE = Duration.ofDays(20 * 365);

  private static final int SERIAL_BITS = 127;
  private static final int MAX_COMMON_NAME_CHARS = 64;

  private final ServerIdentity own;

  private CertificateAuthority(ServerIdentity own) {
    this.own = own;
  }

  /** Its name tells it from other clusters' and from this cluster's earlier ones. */
  public static CertificateAuthority create(String clusterId) {
    String name =
        Certificates.OWN_AUTHORITY
            + "%s CA %04x".formatted(clusterId, new SecureRandom().nextInt(1 << 16));
    X500Name subject = new X500NameBuilder().addRDN(BCStyle.CN, name).build();
    try {
      KeyPair keys = Certificates.newKeys();
      X509v3CertificateBuilder draft =
          draft(subject, subject, keys, Instant.now().plus(LIFE))
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
              .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
      return new CertificateAuthority(
          new ServerIdentity(List.of(sign(draft, keys.getPrivate())), keys.getPrivate()));
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException("Cannot make a CA", e);
    }
  }

  /** From what {@link #toPem} gave. */
  public static CertificateAuthority fromPem(String pem, String origin) {
    return new CertificateAuthority(ServerIdentity.fromPem(pem, origin, pem, origin));
  }

  /** With the key, which is secret. */
  public String toPem() {
    return own.toPem();
  }

  public Trust trust() {
    return Trust.authorities(Pem.of(own.certificate()), "the cluster's CA");
  }

  public ServerIdentity issue(Holder holder, List<String> hosts, Instant expiry) {
    String host = hosts.get(0);
    X500Name subject =
        new X500NameBuilder()
            .addRDN(BCStyle.OU, holder.unit)
            .addRDN(BCStyle.CN, host.substring(0, Math.min(host.length(), MAX_COMMON_NAME_CHARS)))
            .build();
    X500Name issuer =
        X500Name.getInstance(own.certificate().getSubjectX500Principal().getEncoded());
    GeneralName[] names =
        hosts.stream().map(CertificateAuthority::name).toArray(GeneralName[]::new);
    try {
      KeyPair keys = Certificates.newKeys();
      X509v3CertificateBuilder draft =
          draft(issuer, subject, keys, expiry)
              .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
              .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
              .addExtension(
                  Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes(holder)))
              .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
              .addExtension(
                  Extension.authorityKeyIdentifier,
                  false,
                  new JcaX509ExtensionUtils()
                      .createAuthorityKeyIdentifier(own.certificate().getPublicKey()));
      return new ServerIdentity(List.of(sign(draft, own.key())), keys.getPrivate());
    } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
      throw new IllegalStateException("Cannot make a certificate for " + hosts, e);
    }
  }

  /** ZooKeeper asks its clients and its peers for a certificate, and a node is to be neither. */
  private static KeyPurposeId[] purposes(Holder holder) {
    return holder == Holder.NODE
        ? new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth}
        : new KeyPurposeId[] {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
  }

  private static GeneralName name(String host) {
    return new GeneralName(
        InetAddresses.isInetAddress(host) ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static X509v3CertificateBuilder draft(
      X500Name issuer, X500Name subject, KeyPair keys, Instant expiry)
      throws GeneralSecurityException, IOException {
    return new JcaX509v3CertificateBuilder(
            issuer,
            new BigInteger(SERIAL_BITS, new SecureRandom()),
            Date.from(Instant.now().minus(Certificates.BACKDATING)),
            Date.from(expiry),
            subject,
            keys.getPublic())
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(keys.getPublic()));
  }

  private static X509Certificate sign(X509v3CertificateBuilder draft, PrivateKey issuerKey)
      throws GeneralSecurityException, IOException, OperatorCreationException {
    return Pem.certificate(
        draft
            .build(new JcaContentSignerBuilder(Certificates.SIGNATURE).build(issuerKey))
            .getEncoded());
  }
}
