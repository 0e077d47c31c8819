package io.weft.common.tls;

import com.google.common.base.Throwables;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.UncheckedExecutionException;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Holds a server's certificate against a {@link Trust}, and says plainly what is wrong with it. */
final class ServerCertificateCheck extends X509ExtendedTrustManager {
  private static final int MAX_CONTEXTS = 64;

  /** Shared, so that a second connection to a server resumes the first one's session. */
  private static final LoadingCache<Trust, SSLContext> CONTEXTS =
      CacheBuilder.newBuilder()
          .maximumSize(MAX_CONTEXTS)
          .build(CacheLoader.from(ServerCertificateCheck::newContext));

  /** The JDK's check of the chain, and of the host's name if there is a connection. */
  private interface Validation {
    void by(X509ExtendedTrustManager jdk) throws CertificateException;
  }

  private final Trust trust;
  private final List<X509Certificate> authorities;

  ServerCertificateCheck(Trust trust) {
    this.trust = trust;
    this.authorities = trust.certificates();
  }

  static SSLContext contextFor(Trust trust) {
    try {
      return CONTEXTS.getUnchecked(trust);
    } catch (UncheckedExecutionException e) {
      Throwables.throwIfUnchecked(Throwables.getRootCause(e));
      throw e;
    }
  }

  /** What a client that dials this host would object to, as the end of a sentence. */
  Optional<String> objectionTo(List<X509Certificate> chain, String host) {
    X509Certificate[] shown = chain.toArray(X509Certificate[]::new);
    return objection(shown, host, jdk -> jdk.checkServerTrusted(shown, "UNKNOWN"))
        .or(() -> Certificates.nameProblem(shown[0], host));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String kind, SSLEngine engine)
      throws CertificateException {
    require(
        chain,
        engine.getPeerHost(),
        engine.getSSLParameters(),
        jdk -> jdk.checkServerTrusted(chain, kind, engine));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String kind, Socket socket)
      throws CertificateException {
    SSLSocket secure = (SSLSocket) socket;
    require(
        chain,
        secure.getHandshakeSession().getPeerHost(),
        secure.getSSLParameters(),
        jdk -> jdk.checkServerTrusted(chain, kind, socket));
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String kind) throws CertificateException {
    throw new CertificateException("A server cannot be checked without the name that was dialled");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String kind) throws CertificateException {
    throw new CertificateException("Clients are known by their tokens");
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String kind, SSLEngine engine)
      throws CertificateException {
    checkClientTrusted(chain, kind);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String kind, Socket socket)
      throws CertificateException {
    checkClientTrusted(chain, kind);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return authorities.toArray(X509Certificate[]::new);
  }

  private void require(
      X509Certificate[] chain, String host, SSLParameters connection, Validation validation)
      throws CertificateException {
    if (!"HTTPS".equalsIgnoreCase(connection.getEndpointIdentificationAlgorithm())) {
      throw new CertificateException("This connection would not verify the server's name");
    }
    Optional<String> objection = objection(chain, host, validation);
    if (objection.isPresent()) {
      throw new RefusedCertificateException("The certificate of " + host + " " + objection.get());
    }
  }

  private Optional<String> objection(X509Certificate[] chain, String host, Validation validation) {
    if (trust.pin().isPresent()) {
      return Certificates.fingerprint(chain[0]).equals(trust.pin().get())
          ? Optional.empty()
          : Optional.of("is not the one that the ApplicationMaster registered");
    }
    if (authorities.isEmpty()) {
      return Optional.of(
          "cannot be checked without the cluster's CA, which is in the file that"
              + " 'weft credentials' makes, or else is weft-ca.pem in the configuration folder");
    }
    try {
      validation.by(jdkCheck());
    } catch (CertificateException refusal) {
      return Optional.of(explain(chain, host, refusal));
    }
    if (trust.revokedAtMs() != 0
        && Certificates.issuedAt(chain[0]).getEpochSecond() < trust.revokedAtMs() / 1000) {
      return Optional.of(
          "was revoked at %s. Install a new one on that node, as from 'weft credentials node'"
              .formatted(Instant.ofEpochMilli(trust.revokedAtMs())));
    }
    return trust.refusesNodes() && Certificates.isNode(chain[0])
        ? Optional.of("is a node's, not a ResourceManager's")
        : Optional.empty();
  }

  private String explain(X509Certificate[] chain, String host, CertificateException refusal) {
    Instant now = Instant.now();
    X509Certificate top = chain[chain.length - 1];
    if (Stream.of(chain).noneMatch(this::namesKnownIssuer)) {
      return "was issued by %s, but only %s is trusted here (%s)"
          .formatted(
              Certificates.issuer(top),
              authorities.stream()
                  .limit(3)
                  .map(Certificates::subject)
                  .collect(Collectors.joining(" or ")),
              trust.origin());
    }
    return Stream.of(chain)
        .flatMap(each -> Certificates.dateProblem(each, now).stream())
        .findFirst()
        .or(() -> Certificates.nameProblem(chain[0], host))
        .orElseGet(() -> "is not acceptable: " + Throwables.getRootCause(refusal).getMessage());
  }

  private boolean namesKnownIssuer(X509Certificate certificate) {
    return authorities.stream()
        .anyMatch(
            known -> known.getSubjectX500Principal().equals(certificate.getIssuerX500Principal()));
  }

  private X509ExtendedTrustManager jdkCheck() {
    try {
      KeyStore anchors = KeyStore.getInstance("JKS");
      anchors.load(null, null);
      for (X509Certificate authority : authorities) {
        anchors.setCertificateEntry(Certificates.fingerprint(authority), authority);
      }
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(anchors);
      return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("Every JDK has PKIX", e);
    }
  }

  private static SSLContext newContext(Trust trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(new KeyManager[0], new TrustManager[] {new ServerCertificateCheck(trust)}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has TLS", e);
    }
  }
}
