package io.weft.rm.users;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Service;
import io.weft.common.authority.ServicePolicy;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.Keyring;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.security.UserNames;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetGroupsResponse;
import io.weft.proto.Role;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.User;
import io.weft.rm.scheduler.policy.AccessList;
import io.weft.rm.term.ResourceManagerKeys;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.security.Groups;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a verified caller into a user with groups. Hadoop's group mapping, which has its own cache,
 * is slow to load and may wait on a directory server. So it is asked off the event loop, and only
 * if some rule names a group.
 */
public final class UserResolver {
  private static final Logger LOG = LoggerFactory.getLogger(UserResolver.class);
  private static final Set<Service> MASTERS_SERVICES = Set.of(Service.MASTERS, Service.CONTAINERS);
  private static final Set<Service> DELEGATED_SERVICES =
      Set.of(Service.CLIENTS, Service.JOB_HISTORY);

  /** All that one reading of the configuration says. */
  private record Snapshot(
      Supplier<Groups> mapping,
      AccessList administrators,
      ProxyUsers gateways,
      ServicePolicy policy) {
    static Snapshot from(Settings settings) {
      return new Snapshot(
          Suppliers.memoize(() -> new Groups(SettingsFiles.toHadoop(settings))),
          AccessList.parse(settings.verbatim(ResourceManagerKeys.ADMINISTRATORS).replace("*", "")),
          new ProxyUsers(settings),
          ServicePolicy.read(settings));
    }

    List<String> groupsOf(String user) {
      try {
        return List.copyOf(mapping.get().getGroupsSet(user));
      } catch (IOException noGroups) {
        LOG.debug("Found no groups for {}", user, noGroups);
        return List.of();
      }
    }
  }

  private final Keyring keyring;
  private final Executor lookups;
  private volatile Snapshot snapshot;
  private volatile boolean groupsMatter;

  public UserResolver(Settings settings, Keyring keyring, Executor lookups) {
    this.keyring = keyring;
    this.lookups = lookups;
    this.snapshot = Snapshot.from(settings);
  }

  /** Takes on new administrators, gateways and service ACLs, and forgets groups. It may block. */
  public void refresh(Settings settings) {
    snapshot = Snapshot.from(settings);
  }

  /** Call it before the queues take effect. It never turns lookups off, in case they do not. */
  public void prepareFor(SchedulerConfiguration queues) {
    if (queues.layout().usesGroups()) {
      lookUpGroups();
    }
  }

  public void lookUpGroups() {
    groupsMatter = true;
  }

  public CompletableFuture<List<String>> groupsOf(String user) {
    String name = UserNames.requirePlain(user);
    return CompletableFuture.supplyAsync(() -> snapshot.groupsOf(name), lookups);
  }

  public boolean isGateway(String user) {
    return snapshot.gateways().includes(user);
  }

  /** The user whom the token names or, for a gateway, the one for whom it may act. */
  public CompletableFuture<User> identify(Caller caller) {
    Snapshot known = snapshot;
    boolean acting =
        !caller.onBehalfOf().isEmpty() && !caller.onBehalfOf().equals(caller.token().getSubject());
    if (acting && caller.token().hasDelegation()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED, "A delegation token cannot act on another's behalf.");
    }
    AccessList customers = acting ? known.gateways().customersOf(caller) : AccessList.EVERYONE;
    String name =
        acting ? UserNames.requirePlain(caller.onBehalfOf()) : caller.token().getSubject();
    Optional<WeftException> refusal = revocationOfCustomer(caller);
    if (refusal.isPresent()) {
      throw refusal.get();
    }
    boolean needsGroups =
        groupsMatter || !known.administrators().groups().isEmpty() || !customers.groups().isEmpty();
    CompletableFuture<List<String>> lookup =
        needsGroups && !caller.isAnonymous()
            ? CompletableFuture.supplyAsync(() -> known.groupsOf(name), lookups)
            : CompletableFuture.completedFuture(List.of());
    return lookup.thenApply(
        groups -> {
          if (!customers.allows(name, groups)) {
            throw ProxyUsers.notACustomer(caller);
          }
          // A gateway lends its customers none of its own rights.
          boolean byToken = !acting && caller.token().getRole() == Role.ADMINISTRATOR;
          return new User(
              name,
              groups,
              byToken || known.administrators().allows(name, groups),
              caller.token().getReadOnly());
        });
  }

  /** Like {@link #identify}, for a caller whom the ACLs of all these services must admit. */
  public CompletableFuture<User> admit(Caller caller, Set<Service> services) {
    if (caller.token().hasDelegation() && !DELEGATED_SERVICES.containsAll(services)) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED, "A delegation token cannot administer the cluster.");
    }
    return identify(caller)
        .thenCompose(user -> requireAdmitted(caller, user.name(), services).thenApply(ok -> user));
  }

  /** Nodes launch only what was granted here, so their ACL for masters is applied here too. */
  public CompletableFuture<Void> admitMaster(Caller caller) {
    return requireAdmitted(caller, caller.token().getSubject(), MASTERS_SERVICES);
  }

  /** A node's token names a host and no user. */
  public void admitNode(Caller caller) {
    snapshot.policy().requireHost(Service.NODES, caller);
  }

  private CompletableFuture<Void> requireAdmitted(
      Caller caller, String user, Set<Service> services) {
    ServicePolicy policy = snapshot.policy();
    CompletableFuture<List<String>> lookup =
        services.stream().anyMatch(policy::namesGroups) && !caller.isAnonymous()
            ? groupsOf(user)
            : CompletableFuture.completedFuture(List.of());
    return lookup.thenAccept(
        groups -> services.forEach(service -> policy.require(service, caller, user, groups)));
  }

  /** Tells, on any thread, if a gateway's customer is revoked. Returns what ends that. */
  public Runnable watchCustomer(Caller caller, Consumer<WeftException> onRevoked) {
    return keyring.watch(() -> revocationOfCustomer(caller).ifPresent(onRevoked));
  }

  /** A gateway's token counts as its customer's too, and so is revoked with that user's own. */
  private Optional<WeftException> revocationOfCustomer(Caller caller) {
    long atMs = keyring.revoked().userRevokedAtMs(caller.onBehalfOf());
    if (atMs == 0 || caller.token().getIssuedAtMs() > atMs) {
      return Optional.empty();
    }
    return Optional.of(
        new WeftException(
            ErrorCode.ACCESS_DENIED,
            "%s was revoked at %s. To act for that user again, %s needs a token issued since."
                .formatted(
                    caller.onBehalfOf(), TokenLifetimes.time(atMs), caller.token().getSubject())));
  }

  /** Users may ask for their own groups, and administrators for anyone's. */
  public CompletableFuture<GetGroupsResponse> describeGroups(User asker, String name) {
    if (!asker.name().equals(name)) {
      requireAdministrator(asker);
    }
    return groupsOf(name)
        .thenApply(groups -> GetGroupsResponse.newBuilder().addAllGroups(groups).build());
  }

  @CanIgnoreReturnValue
  public static User requireAdministrator(User user) {
    if (!user.administrator()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "%s is not an administrator. That takes a token from 'weft token --admin', or a place in %s."
              .formatted(user.name(), ResourceManagerKeys.ADMINISTRATORS.name()));
    }
    return user;
  }
}
