package io.weft.common.kerberos;

import io.weft.common.errors.WeftException;
import io.weft.common.security.UserNames;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import org.apache.hadoop.security.HadoopKerberosName;

/**
 * A client whose ticket has been accepted.
 *
 * @param loggedInAt when the KDC checked its password or keytab. Renewing a ticket keeps that time.
 */
public record VerifiedPrincipal(String name, Instant loggedInAt) {
  private static final DateTimeFormatter KERBEROS_TIME =
      DateTimeFormatter.ofPattern("uuuuMMddHHmmssX");

  /** Takes the time as the JDK's {@code KRB5_GET_AUTHTIME} gives it. */
  public static VerifiedPrincipal of(String name, String authTime) {
    return new VerifiedPrincipal(name, KERBEROS_TIME.parse(authTime, Instant::from));
  }

  /** By the rules that this process has logged in with. */
  public String user() {
    try {
      return UserNames.requirePlain(new HadoopKerberosName(name).getShortName());
    } catch (IOException | IllegalArgumentException | WeftException e) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          ("The cluster's hadoop.security.auth_to_local gives %s no user name. Run kinit as"
                  + " another principal, or ask the administrator for a rule.")
              .formatted(name),
          e);
    }
  }
}
