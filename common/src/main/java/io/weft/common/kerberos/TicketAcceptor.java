package io.weft.common.kerberos;

import com.google.protobuf.ByteString;
import com.sun.security.jgss.ExtendedGSSContext;
import com.sun.security.jgss.InquireType;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.security.PrivilegedActionException;
import java.security.PrivilegedExceptionAction;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.security.auth.Subject;
import org.ietf.jgss.ChannelBinding;
import org.ietf.jgss.GSSContext;
import org.ietf.jgss.GSSCredential;
import org.ietf.jgss.GSSException;
import org.ietf.jgss.GSSManager;
import org.ietf.jgss.Oid;
import org.jspecify.annotations.Nullable;

/** Checks clients' tickets against a keytab. It needs no KDC, and any thread may use it. */
public final class TicketAcceptor {
  /** Active Directory's tickets list their user's groups, and may have 48,000 bytes. */
  public static final int MAX_TICKET_BYTES = 48 << 10;

  /** Room for such a ticket in Base64, beside a request's other headers. */
  public static final int MAX_HTTP_HEADER_BYTES = MAX_TICKET_BYTES * 4 / 3 + (8 << 10);

  public static final String HTTP_SCHEME = "Negotiate";

  /** The reply proves the server to a client that asked for that, and is otherwise empty. */
  public record Accepted(VerifiedPrincipal client, ByteString reply) {
    /** As the value of a WWW-Authenticate header. */
    public Optional<String> replyHeader() {
      return reply.isEmpty()
          ? Optional.empty()
          : Optional.of(
              HTTP_SCHEME + " " + Base64.getEncoder().encodeToString(reply.toByteArray()));
    }
  }

  private final Subject keys;
  private final String names;
  private final @Nullable ChannelBinding binding;

  private TicketAcceptor(List<ServicePrincipal> services, @Nullable ChannelBinding binding) {
    this.keys = ServicePrincipal.newSubject(services);
    this.names =
        services.stream()
            .map(service -> service.principal().getName())
            .collect(Collectors.joining(" or "));
    this.binding = binding;
  }

  /** Takes only what {@link UserLogin#ticketFor} makes. */
  public static TicketAcceptor forSignIn(ServicePrincipal service) {
    return new TicketAcceptor(List.of(service), Krb5.signInBinding());
  }

  /** Takes what HTTP's clients send for SPNEGO. */
  public static TicketAcceptor forHttp(List<ServicePrincipal> services) {
    return new TicketAcceptor(services, null);
  }

  /** Takes the value of an Authorization header of the {@link #HTTP_SCHEME}. */
  public Accepted negotiate(String authorization) {
    String encoded = authorization.substring(HTTP_SCHEME.length()).strip();
    try {
      return accept(Base64.getDecoder().decode(encoded));
    } catch (IllegalArgumentException e) {
      throw new WeftException(ErrorCode.UNAUTHENTICATED, explain(e, names), e);
    }
  }

  /** It may read the keytab. Throws {@code UNAUTHENTICATED}. */
  public Accepted accept(byte[] ticket) {
    try {
      return Subject.doAs(keys, (PrivilegedExceptionAction<Accepted>) () -> establish(ticket));
    } catch (PrivilegedActionException | RuntimeException e) {
      // The JDK's parsers meet malformed input with unchecked exceptions too.
      throw new WeftException(ErrorCode.UNAUTHENTICATED, explain(e, names), e);
    }
  }

  private Accepted establish(byte[] ticket) throws GSSException {
    GSSManager manager = GSSManager.getInstance();
    GSSContext context =
        manager.createContext(
            manager.createCredential(
                null,
                GSSCredential.INDEFINITE_LIFETIME,
                new Oid[] {Krb5.MECHANISM, Krb5.SPNEGO},
                GSSCredential.ACCEPT_ONLY));
    try {
      context.setChannelBinding(binding);
      byte[] reply = context.acceptSecContext(ticket, 0, ticket.length);
      if (!context.isEstablished()) {
        throw new GSSException(GSSException.BAD_MECH);
      }
      Object authTime =
          ((ExtendedGSSContext) context).inquireSecContext(InquireType.KRB5_GET_AUTHTIME);
      return new Accepted(
          VerifiedPrincipal.of(context.getSrcName().toString(), authTime.toString()),
          reply == null ? ByteString.EMPTY : ByteString.copyFrom(reply));
    } finally {
      context.dispose();
    }
  }

  /** Tells a client why its ticket for the services of those names was not accepted. */
  public static String explain(Exception failure, String names) {
    if (Krb5.Refusal.SKEW.explains(failure) || Krb5.Refusal.NOT_YET_VALID.explains(failure)) {
      return "The clocks of the client and the server are too far apart for Kerberos. Set both by"
          + " NTP, and run kinit again.";
    }
    if (Krb5.Refusal.EXPIRED.explains(failure)) {
      return "The Kerberos ticket has expired. Run kinit.";
    }
    if (Krb5.Refusal.REPLAY.explains(failure)) {
      return "The Kerberos ticket has been shown before. Negotiate again for each request.";
    }
    return ("That is not a Kerberos ticket for %s, or that principal's keytab is out of date. Check"
            + " the principal and the host name that the client uses, and run kinit again.")
        .formatted(names);
  }
}
