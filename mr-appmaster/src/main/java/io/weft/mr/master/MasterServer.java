package io.weft.mr.master;

import io.weft.common.authority.Service;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.RpcServer;
import io.weft.common.rpc.TokenVerifier;
import io.weft.common.security.SigningKey;
import io.weft.mr.master.job.Job;
import io.weft.proto.RegisterMasterRequest;
import io.weft.proto.Role;
import io.weft.proto.TokenIdentifier;
import io.weft.proto.mr.WorkerBootstrap;
import io.weft.sdk.master.MasterContext;
import java.util.function.Supplier;

/** The port at which clients and workers reach the master. */
final class MasterServer implements AutoCloseable {
  private final MasterContext context;

  /** Known to this process alone, so that not even the root secret makes a worker's token. */
  private final SigningKey workerKey = SigningKey.generate();

  private final JobClientService clients;
  private final RpcServer server;

  /**
   * @param job is not needed until somebody has been told of the port
   */
  MasterServer(MasterContext context, EventLoop loop, Supplier<Job> job, JobServicePolicy policy) {
    this.context = context;
    this.clients = new JobClientService(loop, job);
    this.server =
        RpcServer.on(context.newBinding())
            .serve(
                clients,
                context.clientVerifier(),
                JobClientService.RULES,
                caller -> policy.require(Service.JOB_CLIENTS, caller))
            .serve(
                new WorkerService(loop, job),
                TokenVerifier.signedBy(workerKey),
                WorkerService.RULES,
                caller -> policy.require(Service.JOB_TASKS, caller))
            .start();
  }

  RegisterMasterRequest registration() {
    return MasterContext.servingAt(server).toBuilder().setWindsUp(true).build();
  }

  /** What the worker in that container needs in order to call. */
  WorkerBootstrap.Builder workerBootstrap(ContainerId container) {
    TokenIdentifier worker =
        TokenIdentifier.newBuilder()
            .setRole(Role.TASK)
            .setSubject(context.bootstrap().getUser())
            .setApplication(container.application().toProto())
            .setAttempt(container.attempt().toProto())
            .setContainer(container.toProto())
            .build();
    return WorkerBootstrap.newBuilder()
        .setMasterAddress(server.endpoint().toString())
        .setMasterFingerprint(registration().getEndpoint().getFingerprint())
        .setToken(workerKey.issue(worker).signed());
  }

  void historyChanged() {
    clients.historyChanged();
  }

  @Override
  public void close() {
    server.close();
  }
}
