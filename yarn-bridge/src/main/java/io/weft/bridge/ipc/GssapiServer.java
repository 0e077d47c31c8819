package io.weft.bridge.ipc;

import com.google.common.collect.MapMaker;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.kerberos.VerifiedPrincipal;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.security.auth.callback.CallbackHandler;
import javax.security.sasl.SaslException;
import javax.security.sasl.SaslServer;
import javax.security.sasl.SaslServerFactory;
import org.apache.hadoop.security.SaslRpcServer;
import org.apache.hadoop.security.UserGroupInformation;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the JDK's side of one Kerberos handshake. Hadoop's server keeps only the client's name, and
 * revocation needs the time of its kinit too. Nor would Hadoop tell a client why it is refused.
 */
final class GssapiServer implements SaslServer {
  private static final String AUTH_TIME = "com.sun.security.jgss.inquiretype.krb5_get_authtime";

  /** By the very string that Hadoop keeps as a connection's user name, and for as long. */
  private static final Map<String, VerifiedPrincipal> CLIENTS = new MapMaker().weakKeys().makeMap();

  private final SaslServer jdks;
  private final String service;
  private @Nullable String clientName;

  private GssapiServer(SaslServer jdks, String service) {
    this.jdks = jdks;
    this.service = service;
  }

  /** For once a Hadoop server has been built, and before it starts. Hadoop offers no hook. */
  static synchronized void install() {
    try {
      Field field = SaslRpcServer.class.getDeclaredField("saslFactory");
      field.setAccessible(true);
      if (!(field.get(null) instanceof Factory)) {
        field.set(null, new Factory((SaslServerFactory) field.get(null)));
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This is not the Hadoop that weft was built with", e);
    }
  }

  /** Empty unless Hadoop's server has made this user from a ticket. */
  static Optional<VerifiedPrincipal> principalOf(UserGroupInformation peer) {
    return Optional.ofNullable(CLIENTS.get(peer.getUserName()));
  }

  @Override
  public byte @Nullable [] evaluateResponse(byte[] response) throws SaslException {
    try {
      byte[] challenge = jdks.evaluateResponse(response);
      if (jdks.isComplete()) {
        rememberClient();
      }
      return challenge;
    } catch (WeftException refusal) {
      throw new SaslException(refusal.getMessage());
    } catch (SaslException | RuntimeException e) {
      throw new SaslException(TicketAcceptor.explain(e, service));
    }
  }

  private void rememberClient() {
    // A copy, which no other connection can have.
    String name = String.valueOf(jdks.getAuthorizationID().toCharArray());
    VerifiedPrincipal client =
        VerifiedPrincipal.of(
            jdks.getAuthorizationID(), jdks.getNegotiatedProperty(AUTH_TIME).toString());
    // At a name that no rule shortens, Hadoop would hang up without a word.
    var unused = client.user();
    CLIENTS.put(name, client);
    clientName = name;
  }

  @Override
  public String getAuthorizationID() {
    return Objects.requireNonNull(clientName);
  }

  @Override
  public boolean isComplete() {
    return clientName != null;
  }

  @Override
  public String getMechanismName() {
    return jdks.getMechanismName();
  }

  @Override
  public Object getNegotiatedProperty(String name) {
    return jdks.getNegotiatedProperty(name);
  }

  @Override
  public byte[] unwrap(byte[] incoming, int offset, int length) throws SaslException {
    return jdks.unwrap(incoming, offset, length);
  }

  @Override
  public byte[] wrap(byte[] outgoing, int offset, int length) throws SaslException {
    return jdks.wrap(outgoing, offset, length);
  }

  @Override
  public void dispose() throws SaslException {
    jdks.dispose();
  }

  private record Factory(SaslServerFactory hadoops) implements SaslServerFactory {
    @Override
    public @Nullable SaslServer createSaslServer(
        String mechanism,
        String protocol,
        String host,
        Map<String, ?> levels,
        CallbackHandler names)
        throws SaslException {
      SaslServer server = hadoops.createSaslServer(mechanism, protocol, host, levels, names);
      return server != null && mechanism.equals("GSSAPI")
          ? new GssapiServer(server, protocol + "/" + host)
          : server;
    }

    @Override
    public String[] getMechanismNames(Map<String, ?> levels) {
      return hadoops.getMechanismNames(levels);
    }
  }
}
