package io.weft.rm.core;

import static io.weft.rm.core.Scenario.OWNER;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.cluster.Credentials;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.Damage;
import io.weft.common.testing.Fuzzer;
import io.weft.proto.AllocateRequest;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.Ask;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerUsage;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.Grant;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeHeartbeat;
import io.weft.proto.NodeMessage;
import io.weft.proto.NodeRegistration;
import io.weft.proto.Resize;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.Submission;
import io.weft.proto.Usage;
import io.weft.rm.apps.ApplicationsManager;
import io.weft.rm.hosts.ResolvedHost;
import io.weft.rm.nodes.NodeRules;
import io.weft.rm.simulation.Recorder;
import io.weft.rm.term.StreamReceiver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On the event loop, any exception but a refusal stops the ResourceManager. */
class RequestFuzzTest {
  @Test
  void noRequestStopsTheResourceManagerOrUpsetsItsBooks(@TempDir Path folder) throws Exception {
    Fuzzer.survives(Requests.class, 1000, folder);
  }

  static final class Requests implements Fuzzer.Target {
    private static final int REQUESTS_PER_CLUSTER = 25;

    private interface Request {
      void make(Damage damage) throws IOException;
    }

    private Scenario scenario;
    private Scenario.Master master;
    private int made;

    @Override
    public boolean accepts(Damage damage) throws IOException {
      if (made++ % REQUESTS_PER_CLUSTER == 0) {
        scenario = Scenario.withQueues("maximum-am-resource-percent=1");
        scenario.addNode(16);
        master = scenario.run(scenario.submission());
      }
      List<Request> requests =
          List.of(this::submit, this::allocate, this::allocate, this::manage, this::join);
      try {
        damage.oneOf(requests).make(damage);
        return true;
      } catch (WeftException refusal) {
        assertThat(refusal.code()).as("%s", refusal.getCause()).isNotEqualTo(ErrorCode.INTERNAL);
        return false;
      } finally {
        scenario.settle();
        scenario.applications().list(OWNER, ListApplicationsRequest.getDefaultInstance());
        scenario.cluster.core().statistics();
        scenario.cluster.core().queues().list();
        scenario.explain(master.application);
      }
    }

    private void submit(Damage damage) throws IOException {
      Submission honest =
          scenario
              .submission()
              .setQueue("default")
              .setPriority(1)
              .setMaxAttempts(2)
              .setAttemptFailuresValidityMs(1000)
              .setExpiresAtMs(1L << 50)
              .setViewAcl("vic auditors")
              .addTags("nightly")
              .build();
      scenario.submit(damage.message(honest).toBuilder().setId(honest.getId()));
    }

    private void allocate(Damage damage) throws IOException {
      Ask.Builder ask =
          Scenario.ask(2)
              .setPriority(1)
              .setRequestId(made % 4)
              .putHosts("host0", 1)
              .putRacks("/default-rack", 1)
              .setStrictLocality(damage.oneIn(4))
              .setGang(damage.oneIn(4));
      AllocateRequest.Builder honest =
          AllocateRequest.newBuilder()
              .addAsks(ask)
              .addBlacklistAdditions("host9")
              .setProgress(0.5f);
      master.grants().stream()
          .reduce((earlier, later) -> later)
          .ifPresent(grant -> honest.addReleases(grant.getContainer()));
      for (Grant grant : master.grants().subList(0, Math.min(2, master.grants().size()))) {
        honest.addResizes(
            Resize.newBuilder()
                .setContainer(grant.getContainer())
                .setResources(Resources.of(512L << (made % 4), 1).toProto()));
      }
      master.send(master.request().mergeFrom(damage.message(honest.build())));
    }

    private void manage(Damage damage) throws IOException {
      ApplicationsManager applications = scenario.cluster.core().applications();
      ApplicationIdProto id = master.application.toProto();
      SetPriorityRequest priority =
          damage.message(SetPriorityRequest.newBuilder().setPriority(1).build());
      MoveApplicationRequest move =
          damage.message(MoveApplicationRequest.newBuilder().setQueue("default").build());
      SetExpiryRequest expiry =
          damage.message(SetExpiryRequest.newBuilder().setExpiresAtMs(1L << 50).build());
      scenario.await(applications.setPriority(OWNER, priority.toBuilder().setId(id).build()));
      scenario.await(applications.setExpiry(OWNER, expiry.toBuilder().setId(id).build()));
      scenario.await(applications.move(OWNER, move.toBuilder().setId(id).build()));
    }

    /** A node that claims containers, from an earlier epoch, of the running application. */
    private void join(Damage damage) throws IOException {
      GrantIdentifier.Builder grant =
          GrantIdentifier.newBuilder()
              .setContainer(ContainerId.of(master.attempt, 0, made).toProto())
              .setResources(Scenario.TASK.toProto());
      NodeRegistration registration =
          damage.message(
              NodeRegistration.newBuilder()
                  .setAddress(
                      NodeAddress.newBuilder()
                          .setId(new NodeId("rogue", 1).toProto())
                          .setProcessors(2))
                  .setCapacity(Resources.of(4096, 4).toProto())
                  .addContainers(grant)
                  .build());
      NodeId id = NodeRules.requireAllowed(registration, Credentials.ANY_HOST);
      StreamReceiver<NodeMessage> stream =
          scenario.cluster.core().nodes().attach(ResolvedHost.unknown(id.host()), new Recorder<>());
      stream.receive(NodeMessage.newBuilder().setSequence(1).setRegistration(registration).build());
      NodeHeartbeat heartbeat =
          NodeHeartbeat.newBuilder()
              .addStarted(
                  grant.setContainer(ContainerId.of(master.attempt, 0, made + 100_000L).toProto()))
              .addUsage(
                  ContainerUsage.newBuilder()
                      .setContainer(grant.getContainer())
                      .setUsage(Usage.newBuilder().setCpuMs(1).setMemoryBytes(1)))
              .addExits(
                  ContainerExit.newBuilder()
                      .setContainer(grant.getContainer())
                      .setReason(ExitReason.EXITED))
              .build();
      // Or a vast node would be granted more containers than the small heap can hold.
      NodeHeartbeat.Builder unusable =
          damage.message(heartbeat).toBuilder().setHealthProblem("ill");
      stream.receive(NodeMessage.newBuilder().setSequence(2).setHeartbeat(unusable).build());
    }
  }
}
