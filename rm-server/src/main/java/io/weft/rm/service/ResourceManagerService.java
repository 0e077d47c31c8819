package io.weft.rm.service;

import com.google.protobuf.ByteString;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Service;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.CallAuthorizer;
import io.weft.proto.AllocateRequest;
import io.weft.proto.AllocateResponse;
import io.weft.proto.ApplicationReport;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeOrder;
import io.weft.proto.NodeRegistration;
import io.weft.rm.core.CoreAccess;
import io.weft.rm.core.ResourceManagerCore;
import io.weft.rm.core.SecretReplacement;
import io.weft.rm.election.Leadership;
import io.weft.rm.hosts.HostConfiguration;
import io.weft.rm.nodes.NodeRules;
import io.weft.rm.scheduler.User;
import io.weft.rm.term.StreamReceiver;
import io.weft.rm.term.StreamSender;
import io.weft.rm.users.UserResolver;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * The one way from a transport to the core. It checks a call's rule and rate, finds the user whom
 * the token names, runs the handler on the event loop, and writes the audit log. It outlasts a term
 * of leadership, and refuses while there is none.
 */
public final class ResourceManagerService {
  /** Makes the core's end of a two-way stream, on the loop. */
  public interface StreamOpener<Q, A> {
    StreamReceiver<Q> open(ResourceManagerCore core, StreamSender<A> sender);
  }

  private final CoreAccess access;
  private final HostConfiguration hosts;
  private final UserResolver users;
  private final Leadership leadership;
  private final CallAuthorizer authorizer;
  private final FairCallQueue callQueue;
  private final ConfigurationReloader reloader;

  /** Configuration is read again on {@code reloads}, which must be one thread. */
  public ResourceManagerService(
      Settings settings,
      CoreAccess access,
      HostConfiguration hosts,
      UserResolver users,
      Leadership leadership,
      Executor reloads) {
    this.access = access;
    this.hosts = hosts;
    this.users = users;
    this.leadership = leadership;
    this.authorizer = new CallAuthorizer(settings);
    this.callQueue = new FairCallQueue(access);
    this.reloader = new ConfigurationReloader(access, settings, hosts, users, reloads);
  }

  public <Q, A> CompletableFuture<A> call(Operation<Q, A> operation, Caller caller, Q request) {
    Function<User, CompletableFuture<A>> handler =
        user ->
            operation
                .handler()
                .apply(
                    new Operation.Call(caller, user, access, reloader, users, leadership), request);
    return authorizer.pass(
        operation.rule(),
        caller,
        operation.target().apply(request),
        () ->
            switch (operation.callers()) {
              case USERS -> onLoop(caller, operation.services(), handler);
              case ADMINISTRATORS ->
                  onLoop(
                      caller,
                      operation.services(),
                      handler.compose(UserResolver::requireAdministrator));
              case USERS_AT_ANY_RESOURCE_MANAGER ->
                  users.admit(caller, operation.services()).thenCompose(handler);
              case NODES -> {
                users.admitNode(caller);
                yield callQueue.request(
                    caller, core -> handler.apply(User.named(caller.token().getSubject())));
              }
              case MASTERS ->
                  users
                      .admitMaster(caller)
                      .thenCompose(
                          admitted ->
                              callQueue.request(
                                  caller,
                                  core -> handler.apply(User.named(caller.token().getSubject()))));
            });
  }

  /** With a request that has no field set. */
  public <Q, A> CompletableFuture<A> call(Operation<Q, A> operation, Caller caller) {
    return call(operation, caller, operation.emptyRequest());
  }

  /** For a front end's own request, which no RPC carries. It starts on the loop. */
  <T> CompletableFuture<T> request(
      Rule rule,
      Caller caller,
      Object target,
      BiFunction<ResourceManagerCore, User, CompletableFuture<T>> handler) {
    return request(Service.CLIENTS, rule, caller, target, handler);
  }

  /** The same for a request that belongs to another service. */
  <T> CompletableFuture<T> request(
      Service service,
      Rule rule,
      Caller caller,
      Object target,
      BiFunction<ResourceManagerCore, User, CompletableFuture<T>> handler) {
    return authorizer.pass(
        rule,
        caller,
        target,
        () -> onLoop(caller, Set.of(service), user -> handler.apply(access.require(), user)));
  }

  /** Like {@link #request}, for an answer that is made at once. */
  public <T> CompletableFuture<T> query(
      Rule rule, Caller caller, Object target, BiFunction<ResourceManagerCore, User, T> handler) {
    return request(rule, caller, target, handler.andThen(CompletableFuture::completedFuture));
  }

  private <T> CompletableFuture<T> onLoop(
      Caller caller, Set<Service> services, Function<User, CompletableFuture<T>> handler) {
    if (access.require().applications().aclsNameGroups()) {
      users.lookUpGroups();
    }
    return users
        .admit(caller, services)
        .thenCompose(
            user ->
                callQueue.request(
                    caller,
                    core -> {
                      core.keys().requireUnrevoked(caller.token());
                      core.secretReplacement().userCalled(caller);
                      core.issuedTokens().requireInForce(caller.token());
                      return handler.apply(user);
                    }));
  }

  /** Whether this user may act for others, from any host. */
  public boolean isGateway(String user) {
    return users.isGateway(user);
  }

  /** Whether the caller submitted it, or any application if none is named, with that token. */
  public CompletableFuture<Boolean> isFollowedWith(
      Caller caller, long token, Optional<ApplicationId> id) {
    return query(
        Rule.read("CheckExpiredToken", Rule.USERS),
        caller,
        "",
        (core, user) -> core.applications().isFollowedWith(user, token, id));
  }

  /** What signs the tokens of a YARN master's clients. It must not leave the daemon. */
  public CompletableFuture<ByteString> clientKey(Caller caller, AttemptIdProto attempt) {
    return query(
        Rule.read("GetClientToAmToken", Rule.USERS),
        caller,
        AttemptId.from(attempt),
        (core, user) -> core.applications().clientKey(user, attempt));
  }

  /** Answers with what ends the watch. That, like the outlet, belongs to the loop. */
  public CompletableFuture<Runnable> watchApplication(
      Caller caller, ApplicationId id, StreamSender<ApplicationReport> sender) {
    return query(
        Operations.WATCH_APPLICATION,
        caller,
        id,
        (core, user) -> {
          Runnable unwatch = core.applications().watch(user, id, sender);
          Runnable unwatchTerm = access.onTermEnd(sender::fail);
          Runnable unwatchCustomer =
              users.watchCustomer(caller, why -> access.loop().execute(() -> sender.fail(why)));
          Runnable unwatchToken = core.issuedTokens().watch(caller.token(), sender::fail);
          return () -> {
            unwatchToken.run();
            unwatchCustomer.run();
            unwatchTerm.run();
            unwatch.run();
          };
        });
  }

  public CompletableFuture<StreamOpener<AllocateRequest, AllocateResponse>> negotiate(
      Caller caller) {
    StreamOpener<AllocateRequest, AllocateResponse> opener =
        (core, sender) ->
            core.masters().negotiate(AttemptId.from(caller.token().getAttempt()), sender);
    return authorizer.pass(
        Operations.NEGOTIATE,
        caller,
        "",
        () -> users.admitMaster(caller).thenApply(admitted -> opener));
  }

  /** No rate limit applies, since a whole cluster registers at once with a new leader. */
  public CompletableFuture<StreamOpener<NodeMessage, NodeOrder>> attachNode(
      Caller caller, NodeRegistration registration) {
    NodeId node = NodeId.from(registration.getAddress().getId());
    try {
      Operations.ATTACH_NODE.require(caller);
      users.admitNode(caller);
      NodeRules.requireAllowed(registration, caller.token().getSubject());
      leadership.heardOfEpoch(registration.getEpoch());
      return hosts
          .locate(node.host())
          .thenApply(
              place ->
                  (core, sender) ->
                      audited(
                          caller,
                          node,
                          core.nodes().attach(place, sender),
                          core.secretReplacement()));
    } catch (WeftException refusal) {
      AuditLog.LOG.failed(Operations.ATTACH_NODE, caller, node, refusal);
      return CompletableFuture.failedFuture(refusal);
    }
  }

  /** Only the core knows whether the node may join, and it says so on taking the registration. */
  private static StreamReceiver<NodeMessage> audited(
      Caller caller, NodeId node, StreamReceiver<NodeMessage> core, SecretReplacement secrets) {
    return new StreamReceiver<>() {
      @Override
      public void receive(NodeMessage message) {
        try {
          core.receive(message);
        } catch (WeftException refusal) {
          AuditLog.LOG.failed(Operations.ATTACH_NODE, caller, node, refusal);
          throw refusal;
        }
        if (message.hasRegistration()) {
          AuditLog.LOG.changed(Operations.ATTACH_NODE, caller, node);
          secrets.nodeRegistered(node, caller);
        }
      }

      @Override
      public void closed() {
        core.closed();
      }
    };
  }
}
