package io.weft.nm.services;

import io.grpc.stub.StreamObserver;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.Calls;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.Containers;
import io.weft.nm.core.Launcher.Verdict;
import io.weft.nm.state.Membership;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ContainerServiceGrpc;
import io.weft.proto.ContainerStatus;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.StartContainerRequest;
import io.weft.proto.StartContainerResponse;
import io.weft.proto.StopContainerRequest;
import io.weft.proto.StopContainerResponse;

/** Checks ApplicationMasters' calls, and hands them to the loop. */
public final class ContainerServer extends ContainerServiceGrpc.ContainerServiceImplBase {
  private static final int MAX_DIAGNOSTICS_CHARS = 4_096;

  private final EventLoop loop;
  private final Containers containers;
  private final Membership membership;

  public ContainerServer(EventLoop loop, Containers containers, Membership membership) {
    this.loop = loop;
    this.containers = containers;
    this.membership = membership;
  }

  @Override
  public void startContainer(
      StartContainerRequest request, StreamObserver<StartContainerResponse> reply) {
    Calls.reply(
        reply,
        () -> {
          GrantIdentifier grant =
              membership.key().verifyGrant(request.getGrant(), loop.clock().wallMs());
          requireOwn(grant.getContainer());
          if (grant.getMaster() || !NodeId.from(grant.getNode()).equals(membership.node())) {
            throw new WeftException(
                ErrorCode.INVALID_GRANT, "The grant is not for a container on this node.");
          }
          return loop.query(
              () -> {
                containers.start(new ContainerPlan(grant, request.getSpec()));
                return StartContainerResponse.getDefaultInstance();
              });
        });
  }

  @Override
  public void stopContainer(
      StopContainerRequest request, StreamObserver<StopContainerResponse> reply) {
    Calls.reply(
        reply,
        () -> {
          ContainerId container = requireOwn(request.getContainer());
          String said = request.getDiagnostics();
          Verdict why =
              new Verdict(
                  ExitReason.STOPPED_BY_MASTER,
                  said.isEmpty()
                      ? "The ApplicationMaster stopped the container."
                      : said.substring(0, Math.min(said.length(), MAX_DIAGNOSTICS_CHARS)));
          return loop.query(
              () -> {
                containers.stopKnown(container, why);
                return StopContainerResponse.getDefaultInstance();
              });
        });
  }

  @Override
  public void getContainer(ContainerIdProto request, StreamObserver<ContainerStatus> reply) {
    Calls.reply(
        reply,
        () -> {
          ContainerId container = requireOwn(request);
          return loop.query(() -> containers.status(container));
        });
  }

  private static ContainerId requireOwn(ContainerIdProto proto) {
    ContainerId container = ContainerId.from(proto);
    Callers.requireFor(container.application());
    return container;
  }
}
