package io.weft.rm.rpc;

import io.grpc.stub.StreamObserver;
import io.weft.common.authority.AuditLog;
import io.weft.common.authority.Caller;
import io.weft.common.authority.Rule;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.common.kerberos.TicketAcceptor;
import io.weft.common.kerberos.VerifiedPrincipal;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.RpcServer;
import io.weft.common.security.Token;
import io.weft.proto.SignInRequest;
import io.weft.proto.SignInResponse;
import io.weft.proto.SignInServiceGrpc;
import io.weft.rm.users.TicketSignIn;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Trades clients' Kerberos tickets for tokens. It needs no core, so a standby answers too. */
public final class GrpcSignIn extends SignInServiceGrpc.SignInServiceImplBase {
  private static final Rule RULE = new Rule("SignIn", Rule.Kind.SIGN_IN, Set.of());

  private final TicketAcceptor tickets;
  private final TicketSignIn signIn;
  private final Executor workers;

  private GrpcSignIn(ServicePrincipal self, TicketSignIn signIn, Executor workers) {
    this.tickets = TicketAcceptor.forSignIn(self);
    this.signIn = signIn;
    this.workers = workers;
  }

  public static void addTo(
      RpcServer.Builder server, ServicePrincipal self, TicketSignIn signIn, Executor workers) {
    server.serve(
        new GrpcSignIn(self, signIn, workers), signIn.verifier(), Rules.DENY_ALL.with(RULE));
  }

  @Override
  public void signIn(SignInRequest request, StreamObserver<SignInResponse> reply) {
    GrpcFutures.serve(
        reply, stranger -> CompletableFuture.supplyAsync(() -> trade(request, stranger), workers));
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
