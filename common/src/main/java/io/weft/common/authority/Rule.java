package io.weft.common.authority;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.proto.Role;
import java.util.Optional;
import java.util.Set;

/** Which tokens may make one kind of call. The service goes on to check the ACLs of its target. */
public record Rule(String operation, Kind kind, Set<Role> roles) {
  public static final Set<Role> USERS = Set.of(Role.USER, Role.ADMINISTRATOR);
  public static final Set<Role> MASTERS = Set.of(Role.APPLICATION_MASTER);

  public enum Kind {
    /** Needs no token, and so may reveal nothing. */
    OPEN,
    /** Needs no token, because its request carries a Kerberos ticket, which the service checks. */
    SIGN_IN,
    /** The only other kind that a read-only token may call. */
    READ,
    /** A change that is too frequent and too slight to audit, such as an ask. */
    ROUTINE,
    /** Goes to the audit log. */
    CHANGE
  }

  public Rule {
    roles = Set.copyOf(roles);
  }

  public static Rule read(String operation, Set<Role> roles) {
    return new Rule(operation, Kind.READ, roles);
  }

  public static Rule change(String operation, Set<Role> roles) {
    return new Rule(operation, Kind.CHANGE, roles);
  }

  /** Throws {@code ACCESS_DENIED} unless the caller's token is of a kind that this allows. */
  public void require(Caller caller) {
    Optional<String> objection = objectionTo(caller);
    if (objection.isPresent()) {
      throw new WeftException(ErrorCode.ACCESS_DENIED, objection.get());
    }
  }

  public boolean needsToken() {
    return kind != Kind.OPEN && kind != Kind.SIGN_IN;
  }

  public boolean allows(Caller caller) {
    return objectionTo(caller).isEmpty();
  }

  private Optional<String> objectionTo(Caller caller) {
    if (!needsToken()) {
      return Optional.empty();
    }
    Role role = caller.token().getRole();
    if (!roles.contains(role)) {
      return Optional.of("A token of the role " + role.name() + " may not call " + operation + ".");
    }
    if (caller.token().getReadOnly() && kind != Kind.READ) {
      return Optional.of(
          caller.token().getSubject() + " may only view, and not call " + operation + ".");
    }
    if (!caller.onBehalfOf().isEmpty() && (caller.isAnonymous() || !USERS.contains(role))) {
      return Optional.of("Only a user's token can act on another's behalf.");
    }
    return Optional.empty();
  }
}
