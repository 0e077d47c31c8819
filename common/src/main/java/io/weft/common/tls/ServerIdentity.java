package io.weft.common.tls;

import com.google.common.base.Suppliers;
import io.weft.common.errors.WeftException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;

/** A certificate, with those that vouch for it and its private key. */
public final class ServerIdentity {
  private final List<X509Certificate> chain;
  private final PrivateKey key;
  private final Supplier<SSLContext> sslContext = Suppliers.memoize(this::newContext);

  ServerIdentity(List<X509Certificate> chain, PrivateKey key) {
    this.chain = List.copyOf(chain);
    this.key = key;
  }

  /** The origins name the two texts in messages. One file may hold both. */
  public static ServerIdentity fromPem(
      String certificates, String certificatesOrigin, String key, String keyOrigin) {
    List<X509Certificate> chain = Pem.certificates(certificates, certificatesOrigin);
    PublicKey certified = chain.get(0).getPublicKey();
    PrivateKey privateKey = Pem.privateKey(key, certified, keyOrigin);
    if (!arePair(privateKey, certified)) {
      throw WeftException.invalidConfiguration(
          "The key in %s does not belong to the first certificate in %s."
              .formatted(keyOrigin, certificatesOrigin));
    }
    return new ServerIdentity(chain, privateKey);
  }

  /** For one process, whose clients pin its {@link #fingerprint}. It names no host or date. */
  public static ServerIdentity throwAway() {
    try {
      KeyPair keys = Certificates.newKeys();
      return new ServerIdentity(List.of(ThrowAwayCertificate.of(keys)), keys.getPrivate());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has ECDSA", e);
    }
  }

  public SSLContext sslContext() {
    return sslContext.get();
  }

  /** The certificate's SHA-256, for {@link Trust#pinned}. */
  public String fingerprint() {
    return Certificates.fingerprint(certificate());
  }

  public List<String> hosts() {
    return Certificates.hosts(certificate());
  }

  public String issuer() {
    return Certificates.issuer(certificate());
  }

  /** When the first of its certificates runs out. */
  public Instant expiry() {
    return chain.stream().map(Certificates::expiry).min(Comparator.naturalOrder()).orElseThrow();
  }

  /** Why a client with this trust that dials this host would refuse it: "is for a, not for b". */
  public Optional<String> objectionBy(Trust clients, String host) {
    return new ServerCertificateCheck(clients).objectionTo(chain, host);
  }

  /** The certificates and then the key, which is secret. */
  public String toPem() {
    return chain.stream().map(Pem::of).collect(Collectors.joining()) + Pem.of(key);
  }

  X509Certificate certificate() {
    return chain.get(0);
  }

  PrivateKey key() {
    return key;
  }

  private SSLContext newContext() {
    try {
      char[] noPassword = new char[0];
      // PKCS #12 would spend a third of a second on encrypting a key that stays in memory.
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("server", key, noPassword, chain.toArray(X509Certificate[]::new));
      KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
      keys.init(store, noPassword);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), new TrustManager[0], null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Every JDK has TLS", e);
    }
  }

  private static boolean arePair(PrivateKey key, PublicKey certified) {
    byte[] sample = certified.getEncoded();
    try {
      Signature check = Signature.getInstance(signatureFor(key));
      check.initVerify(certified);
      check.update(sample);
      return check.verify(sign(sample, key));
    } catch (GeneralSecurityException otherKindOrSize) {
      return false;
    }
  }

  static byte[] sign(byte[] content, PrivateKey key) throws GeneralSecurityException {
    Signature signer = Signature.getInstance(signatureFor(key));
    signer.initSign(key);
    signer.update(content);
    return signer.sign();
  }

  private static String signatureFor(PrivateKey key) {
    return switch (key.getAlgorithm()) {
      case "EC" -> Certificates.SIGNATURE;
      case "RSA" -> "SHA256withRSA";
      default -> key.getAlgorithm();
    };
  }
}
