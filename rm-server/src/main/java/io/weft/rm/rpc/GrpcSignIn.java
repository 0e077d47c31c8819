package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.kerberos.VerifiedPrincipal;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcServer;
import io.weft.common.security.Token;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.LocateLogsRequest;
import io.weft.proto.Role;
import io.weft.proto.SignInRequest;
import io.weft.proto.SignInResponse;
import io.weft.proto.SignInServiceGrpc;
import io.weft.proto.TokenIdentifier;
import io.weft.proto.ViewerQuestion;
import io.weft.proto.ViewerVerdict;
import io.weft.rm.service.Operations;
import io.weft.rm.service.ResourceManagerService;
import io.weft.rm.users.TicketSignIn;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Trades clients' Kerberos tickets for tokens, and tells nodes what a ticket's holder may see. */
public final class GrpcSignIn extends SignInServiceGrpc.SignInServiceImplBase {
  private static final Rule RULE = new Rule("SignIn", Rule.Kind.SIGN_IN, Set.of());
  private static final Rules RULES =
      Rules.DENY_ALL.with(RULE).routine(Set.of(Role.NODE), "CheckViewer");

  private final TicketAcceptor tickets;
  private final TicketSignIn signIn;
  private final ResourceManagerService service;
  private final Executor workers;

  private GrpcSignIn(
      ServicePrincipal self,
      TicketSignIn signIn,
      ResourceManagerService service,
      Executor workers) {
    this.tickets = TicketAcceptor.forSignIn(self);
    this.signIn = signIn;
    this.service = service;
    this.workers = workers;
  }

  public static void addTo(
      RpcServer.Builder server,
      ServicePrincipal self,
      TicketSignIn signIn,
      ResourceManagerService service,
      Executor workers) {
    server.serve(new GrpcSignIn(self, signIn, service, workers), signIn.verifier(), RULES);
  }

  @Override
  public void signIn(SignInRequest request, StreamObserver<SignInResponse> reply) {
    GrpcFutures.serve(
        reply, stranger -> CompletableFuture.supplyAsync(() -> trade(request, stranger), workers));
  }

  @Override
  public void checkViewer(ViewerQuestion question, StreamObserver<ViewerVerdict> reply) {
    GrpcFutures.serve(reply, node -> judge(question, node));
  }

  /** Makes the calls that the node would make with a user's token, and passes on only names. */
  private CompletableFuture<ViewerVerdict> judge(ViewerQuestion question, Caller node) {
    VerifiedPrincipal client =
        new VerifiedPrincipal(
            question.getPrincipal(), Instant.ofEpochMilli(question.getLoggedInAtMs()));
    TokenIdentifier claims = signIn.tokenFor(client).claims().toBuilder().setReadOnly(true).build();
    Caller viewer = Caller.of(claims, node.transport(), node.address());
    ViewerVerdict.Builder verdict = ViewerVerdict.newBuilder().setUser(claims.getSubject());
    if (question.hasLogsOf()) {
      LocateLogsRequest logs =
          LocateLogsRequest.newBuilder()
              .setId(question.getLogsOf())
              .setFormerOwner(question.getFormerOwner())
              .build();
      return service
          .call(Operations.LOCATE_LOGS, viewer, logs)
          .thenApply(
              places -> {
                places.getLocationsList().stream()
                    .findFirst()
                    .map(place -> new Token(place.getToken()).claims().getSubject())
                    .ifPresent(verdict::setOwnerOfLogs);
                return verdict.build();
              });
    }
    if (question.getApplicationsCount() == 0) {
      return service.call(Operations.GET_CLUSTER, viewer).thenApply(led -> verdict.build());
    }
    ListApplicationsRequest viewable =
        ListApplicationsRequest.newBuilder()
            .setScope(ListApplicationsRequest.Scope.VIEWABLE)
            .addAllIds(question.getApplicationsList())
            .build();
    return service
        .call(Operations.LIST_APPLICATIONS, viewer, viewable)
        .thenApply(
            list -> {
              for (ApplicationReport report : list.getApplicationsList()) {
                verdict.putViewable(
                    ApplicationId.from(report.getId()).toString(), report.getUser());
              }
              return verdict.build();
            });
  }

  private SignInResponse trade(SignInRequest request, Caller stranger) {
    try {
      VerifiedPrincipal client = tickets.accept(request.getTicket().toByteArray()).client();
      Token token = signIn.tokenFor(client);
      Caller user = Caller.of(token.claims(), stranger.transport(), stranger.address());
      AuditLog.LOG.changed(RULE, user, client.name());
      return SignInResponse.newBuilder()
          .setToken(token.signed())
          .setLifeMs(signIn.life().toMillis())
          .build();
    } catch (WeftException refusal) {
      AuditLog.LOG.refusedUnknown(
          RULE.operation(), stranger.transport(), stranger.address(), refusal);
      throw refusal;
    }
  }
}
