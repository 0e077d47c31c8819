package io.weft.rm.service;

import io.grpc.MethodDescriptor;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Service;
import io.weft.common.ids.AttemptId;
import io.weft.proto.Role;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.election.Leadership;
import io.weft.rm.scheduler.User;
import io.weft.rm.users.UserResolver;
import java.io.InputStream;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One thing that can be asked of the ResourceManager, over any transport. {@link Operations} lists
 * them all.
 *
 * @param method its name and its messages, from the .proto file that describes it
 * @param services those of hadoop-policy.xml whose ACLs must admit a user
 * @param target what a request is about, for the audit log
 */
public record Operation<Q, A>(
    MethodDescriptor<Q, A> method,
    Rule rule,
    Callers callers,
    Set<Service> services,
    Function<Q, ?> target,
    BiFunction<Call, Q, CompletableFuture<A>> handler) {

  enum Callers {
    /** The core goes on to check the ACLs of the application or queue in question. */
    USERS,
    /** A user's token passes the rule, since the administrators' ACL may name that user. */
    ADMINISTRATORS,
    /** Served off the event loop and with no core, so that a standby answers too. */
    USERS_AT_ANY_RESOURCE_MANAGER,
    /** Each acts on the attempt that its token names, and on no other. */
    MASTERS,
    NODES;

    Set<Role> roles() {
      return switch (this) {
        case MASTERS -> Rule.MASTERS;
        case NODES -> Set.of(Role.NODE);
        default -> Rule.USERS;
      };
    }
  }

  /** Who calls, and what a handler has to answer them with. */
  record Call(
      Caller caller,
      User user,
      CoreAccess access,
      ConfigurationReloader reloader,
      UserResolver users,
      Leadership leadership) {
    ResourceManagerCore core() {
      return access.require();
    }

    ApplicationsManager applications() {
      return core().applications();
    }

    AttemptId attempt() {
      return AttemptId.from(caller.token().getAttempt());
    }
  }

  /** Whether the caller would get as far as the handler, for a page that offers the operation. */
  boolean allows(Caller caller, User user) {
    return rule.allows(caller) && (callers != Callers.ADMINISTRATORS || user.administrator());
  }

  Q emptyRequest() {
    return method.parseRequest(InputStream.nullInputStream());
  }
}
