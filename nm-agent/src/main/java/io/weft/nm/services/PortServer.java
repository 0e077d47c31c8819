package io.weft.nm.services;

import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Rules;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.Calls;
import io.weft.nm.accounts.Accounts;
import io.weft.nm.system.Failures;
import io.weft.nm.system.Workers;
import io.weft.proto.DescribePortRequest;
import io.weft.proto.ErrorCode;
import io.weft.proto.PortDescription;
import io.weft.proto.PortServiceGrpc;
import io.weft.proto.Role;
import java.io.IOException;
import java.util.Set;

/** Tells the ResourceManager's proxy whether a port is a given user's. */
public final class PortServer extends PortServiceGrpc.PortServiceImplBase {
  public static final Rules RULES =
      Rules.DENY_ALL.reads(Set.of(Role.ADMINISTRATOR), "DescribePort");

  private final Accounts accounts;
  private final Workers workers;

  public PortServer(Accounts accounts, Workers workers) {
    this.accounts = accounts;
    this.workers = workers;
  }

  @Override
  public void describePort(DescribePortRequest request, StreamObserver<PortDescription> reply) {
    Calls.serve(
        reply,
        caller -> workers.supply(() -> describe(request.getPort(), caller.token().getSubject())));
  }

  private PortDescription describe(int port, String user) {
    try {
      boolean held = accounts.listensAlone(user, port);
      return PortDescription.newBuilder()
          .setHeldByUser(held && !accounts.isShared())
          .setHeldBySharedAccount(held && accounts.isShared())
          .build();
    } catch (IOException e) {
      throw new WeftException(ErrorCode.UNAVAILABLE, Failures.describe(e), e);
    }
  }
}
