package io.weft.nm.web;

import com.google.common.base.Suppliers;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.AbstractStub;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Service;
import io.weft.common.authority.ServicePolicy;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.loop.Clock;
import io.weft.common.metrics.LoopHealthCheck;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ClientServiceGrpc;
import io.weft.proto.ClientServiceGrpc.ClientServiceBlockingStub;
import io.weft.proto.ErrorCode;
import io.weft.proto.GetClusterRequest;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.LocateLogsRequest;
import io.weft.proto.Role;
import io.weft.proto.SignInServiceGrpc;
import io.weft.proto.TokenIdentifier;
import io.weft.proto.ViewerQuestion;
import io.weft.proto.ViewerVerdict;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Decides who may see what. A node has neither the key for users' tokens nor applications' ACLs, so
 * it asks the leading ResourceManager, with the caller's token or about their principal.
 */
final class NodeAccess {
  /** Keeps a list of ids from being empty, which would mean every application. */
  private static final ApplicationIdProto NO_APPLICATION = ApplicationIdProto.getDefaultInstance();

  private static final String NEGOTIATE = TicketAcceptor.HTTP_SCHEME + " ";

  private final ClusterAccess cluster;
  private final boolean readsAreOpen;
  private final TokenCache readers;
  private final Supplier<ServicePolicy> policy;
  private final Optional<TicketAcceptor> tickets;

  NodeAccess(Settings settings, ClusterAccess cluster, String host) {
    this.tickets = KerberosKeys.isEnabled(settings) ? acceptor(settings, host) : Optional.empty();
    this.cluster = cluster;
    this.readsAreOpen = settings.get(NodeWebKeys.OPEN_READS);
    this.readers = new TokenCache(this::requireUser, Clock.SYSTEM);
    this.policy =
        Suppliers.memoizeWithExpiration(() -> ServicePolicy.read(settings), 1, TimeUnit.MINUTES);
  }

  boolean takesTickets() {
    return tickets.isPresent();
  }

  /**
   * Holds a request to its route's rule, and returns it with its caller. Empty if it needs none.
   */
  Optional<NodeRequest> admit(NodeRequest request) {
    NodeRoute.Access access = request.route().access();
    if (access == NodeRoute.Access.ANYONE || (access == NodeRoute.Access.READERS && readsAreOpen)) {
      return Optional.empty();
    }
    String authorization = request.headers().get("Authorization", "");
    if (tickets.isPresent()
        && authorization.regionMatches(true, 0, NEGOTIATE, 0, NEGOTIATE.length())) {
      TicketAcceptor.Accepted ticket = tickets.get().negotiate(authorization);
      String user = checkViewer(ticket, ViewerQuestion.newBuilder()).getUser();
      return Optional.of(request.by(new NodeRequest.TicketHolder(ticket, user)));
    }
    if (tickets.isPresent() && authorization.isEmpty()) {
      throw new WeftException(
          ErrorCode.UNAUTHENTICATED,
          "The request carries no token or Kerberos ticket. Run kinit, and use 'curl --negotiate -u :'.");
    }
    readers.require(request.token());
    return Optional.of(request);
  }

  /** For a request that has been admitted with a token or a ticket. */
  static Caller caller(NodeRequest request) {
    TokenIdentifier claims =
        request
            .holder()
            .map(
                holder ->
                    TokenIdentifier.newBuilder()
                        .setRole(Role.USER)
                        .setSubject(holder.user())
                        .build())
            .orElseGet(() -> request.token().claims());
    return Caller.of(claims, NodeRequest.TRANSPORT, request.address());
  }

  /**
   * Tells whether the caller may view one of these applications, given its owner on this node. An
   * id that the cluster has forgotten may be another user's by now.
   */
  BiPredicate<ApplicationId, String> viewable(NodeRequest request, Collection<ApplicationId> ids) {
    ListApplicationsRequest question =
        ListApplicationsRequest.newBuilder()
            .setScope(ListApplicationsRequest.Scope.VIEWABLE)
            .addIds(NO_APPLICATION)
            .addAllIds(ids.stream().distinct().map(ApplicationId::toProto).toList())
            .build();
    requireOwnCall(request);
    if (request.holder().isPresent()) {
      Map<String, String> owners =
          checkViewer(
                  request.holder().get().ticket(),
                  ViewerQuestion.newBuilder().addAllApplications(question.getIdsList()))
              .getViewableMap();
      return (id, owner) -> owner.equals(owners.get(id.toString()));
    }
    List<ApplicationReport> reports =
        ask(request.token(), leader -> leader.listApplications(question)).getApplicationsList();
    Map<ApplicationId, String> owners =
        reports.stream()
            .collect(
                Collectors.toMap(
                    report -> ApplicationId.from(report.getId()), ApplicationReport::getUser));
    return (id, owner) -> owner.equals(owners.get(id));
  }

  /**
   * The user whose logs the caller may read under that id. Empty if no node can have any.
   *
   * @param formerOwner counts only if the cluster has forgotten the application. Empty is the
   *     caller.
   */
  Optional<String> ownerOfLogs(NodeRequest request, ApplicationId id, String formerOwner) {
    requireOwnCall(request);
    if (request.holder().isPresent()) {
      ViewerQuestion.Builder logs =
          ViewerQuestion.newBuilder().setLogsOf(id.toProto()).setFormerOwner(formerOwner);
      return Optional.of(checkViewer(request.holder().get().ticket(), logs).getOwnerOfLogs())
          .filter(owner -> !owner.isEmpty());
    }
    LocateLogsRequest question =
        LocateLogsRequest.newBuilder().setId(id.toProto()).setFormerOwner(formerOwner).build();
    return ask(request.token(), leader -> leader.locateLogs(question)).getLocationsList().stream()
        .map(location -> new Token(location.getToken()).claims().getSubject())
        .findFirst();
  }

  /** The leader sees this node's address, so whatever depends on the caller's is settled here. */
  private void requireOwnCall(NodeRequest request) {
    if (!request.parameter("doAs").isEmpty()) {
      throw new WeftException(
          ErrorCode.ACCESS_DENIED,
          "A node does not take doAs. Ask the ResourceManager, or run 'weft logs' with HADOOP_PROXY_USER.");
    }
    policy.get().requireHost(Service.CLIENTS, caller(request));
  }

  /** A leader that lets the token read the cluster's totals has vouched for it. */
  private void requireUser(Token token) {
    var unused = ask(token, leader -> leader.getCluster(GetClusterRequest.getDefaultInstance()));
  }

  private static Optional<TicketAcceptor> acceptor(Settings settings, String host) {
    List<ServicePrincipal> principals =
        ServicePrincipal.ofWebServer(
            settings, KerberosKeys.NODE_WEB_PRINCIPAL, KerberosKeys.NODE_WEB_KEYTAB, host);
    return principals.isEmpty()
        ? Optional.empty()
        : Optional.of(TicketAcceptor.forHttp(principals));
  }

  private ViewerVerdict checkViewer(
      TicketAcceptor.Accepted ticket, ViewerQuestion.Builder question) {
    question
        .setPrincipal(ticket.client().name())
        .setLoggedInAtMs(ticket.client().loggedInAt().toEpochMilli());
    return call(
        cluster.token(),
        SignInServiceGrpc::newBlockingStub,
        leader -> leader.checkViewer(question.build()));
  }

  private <T> T ask(Token token, Function<ClientServiceBlockingStub, T> question) {
    return call(token, ClientServiceGrpc::newBlockingStub, question);
  }

  private <S extends AbstractStub<S>, T> T call(
      Token token, Function<Channel, S> stub, Function<S, T> question) {
    Optional<WeftException> overload = Optional.empty();
    for (Endpoint resourceManager : cluster.resourceManagers()) {
      try (RpcChannel channel = cluster.channelTo(resourceManager)) {
        return question.apply(
            stub.apply(channel.as(token))
                .withDeadlineAfter(LoopHealthCheck.TIMEOUT.toMillis() / 2, TimeUnit.MILLISECONDS));
      } catch (StatusRuntimeException wire) {
        WeftException refusal = RpcErrors.fromWire(wire);
        if (!refusal.isRetryable()) {
          throw refusal;
        } else if (refusal.code() == ErrorCode.OVERLOADED) {
          overload = Optional.of(refusal);
        }
      }
    }
    throw overload.orElseGet(
        () ->
            new WeftException(
                ErrorCode.UNAVAILABLE, "No ResourceManager answers, to check the token."));
  }
}
