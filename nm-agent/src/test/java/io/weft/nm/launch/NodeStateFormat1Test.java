package io.weft.nm.launch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import io.weft.common.cluster.WeftHome;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.common.testing.StoredFormats;
import io.weft.nm.core.RecoveredState;
import io.weft.nm.state.ApplicationRecords;
import io.weft.nm.state.FileNodeStateStore;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.AccountRecord;
import io.weft.proto.CacheHoldsRecord;
import io.weft.proto.CachedCopyRecord;
import io.weft.proto.CgroupRecord;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LaunchDescription;
import io.weft.proto.LocalApplicationRecord;
import io.weft.proto.LocalContainerRecord;
import io.weft.proto.LocalResource;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeRecord;
import io.weft.proto.NodeWelcome;
import io.weft.proto.SampledUsageRecord;
import io.weft.proto.SigningKeyProto;
import io.weft.proto.TermsRecord;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The first release's state folder, with each kind of record. No node is started on it, since one
 * would act on the paths and process ids that it names.
 */
class NodeStateFormat1Test {
  static final long THEN_MS = 1_700_000_000_000L;
  static final ApplicationId RUNNING = new ApplicationId(THEN_MS, 1);
  static final ContainerId LAUNCHED = ContainerId.of(RUNNING.attempt(1), 4, 1);
  static final ContainerId ENDED = ContainerId.of(RUNNING.attempt(1), 4, 2);
  static final Map<String, ByteString> SERVICE_DATA =
      Map.of("shuffle", ByteString.copyFromUtf8("hush"));

  private static final NodeId NODE = new NodeId("n1.example", 8041);
  private static final String BOOT = "an earlier boot";

  private StateFolder state;

  @BeforeEach
  void claim(@TempDir Path home) throws IOException {
    state = StateFolder.claim(new WeftHome(StoredFormats.copy("node-state-1", home)));
  }

  @AfterEach
  void release() throws IOException {
    state.close();
  }

  @Test
  void theNodeKeepsItsPortsItsTermsAndItsContainers() throws IOException {
    assertThat(state.read()).isEqualTo(node());
    try (BlockingThreads workers = new BlockingThreads()) {
      RecoveredState recovered = new FileNodeStateStore(state, workers).read(List.of());

      assertThat(recovered.terms()).isEqualTo(terms());
      assertThat(recovered.containers()).containsExactly(beingStopped(), ended());
    }
  }

  @Test
  void itsApplicationsKeepTheirSecretsAndTheirLogs() throws IOException {
    ApplicationRecords applications = new ApplicationRecords(state);

    assertThat(
            Maps.transformValues(applications.running(), LocalApplicationRecord::getServiceDataMap))
        .isEqualTo(Map.of(RUNNING, SERVICE_DATA));
    assertThat(applications.finished()).containsExactly(finished());
  }

  @Test
  void aLaunchSaysWhatRanAndHowItEnded() throws IOException {
    LaunchRecord launch = new LaunchRecord(state.folder("launches").resolve(LAUNCHED.toString()));

    assertThat(launch.description()).contains(launch());
    assertThat(launch.hasBegun()).isTrue();
    assertThat(launch.leader().orElseThrow().parent())
        .isEqualTo(launch.parent().orElseThrow().pid());
    assertThat(launch.exitCode()).contains(3);
    assertThat(launch.sampled()).isEmpty();
  }

  @Test
  void aLaunchsSamplesSayWhatItHasUsed(@TempDir Path folder) throws IOException {
    LaunchRecord launch = new LaunchRecord(StoredFormats.copy("node-samples-1", folder));

    SampledUsageRecord sampled = launch.sampled().orElseThrow();

    assertThat(sampled.getMemory())
        .isEqualTo(
            SampledUsageRecord.Integral.newBuilder()
                .setSum(6000)
                .setLevel(100)
                .setAtMs(THEN_MS)
                .build());
    assertThat(sampled.getCpuMs()).isEqualTo(250);
    assertThat(sampled.getPeakBytes()).isEqualTo(120 << 20);
  }

  @Test
  void theCacheKnowsItsCopiesAndWhoHoldsThem() throws IOException {
    assertHolds("cache", "7", copy());
    assertHolds("cache-holds", LAUNCHED.toString(), holds());
  }

  private void assertHolds(String folder, String name, MessageLite record) throws IOException {
    assertThat(state.records(folder, record.getParserForType()).readAll(any -> true))
        .isEqualTo(Map.of(name, record));
  }

  static NodeRecord node() {
    return NodeRecord.newBuilder()
        .setFormat(1)
        .setAddress(NodeAddress.newBuilder().setId(NODE.toProto()).putEndpoints("shuffle", 13562))
        .addCgroups("/example/cgroup")
        .build();
  }

  static TermsRecord terms() {
    NodeWelcome.Builder welcome =
        NodeWelcome.newBuilder()
            .setNodeKey(key(3))
            .addEarlierKeys(key(2))
            .setLastRevocationAtMs(THEN_MS)
            .setHeartbeatIntervalMs(1000)
            .setClusterId("0123456789ab")
            .setClusterDir("hdfs://namenode.example/weft")
            .setWebUrl("https://rm1.example:8090");
    return TermsRecord.newBuilder().setNode(NODE.toProto()).setEpoch(4).setWelcome(welcome).build();
  }

  static LocalContainerRecord beingStopped() {
    return container(LAUNCHED)
        .setVerdict(
            ContainerExit.newBuilder().setReason(ExitReason.PREEMPTED).setDiagnostics("Taken."))
        .build();
  }

  static LocalContainerRecord ended() {
    return container(ENDED)
        .setExit(ContainerExit.newBuilder().setContainer(ENDED.toProto()).setExitCode(7))
        .setExitAcknowledged(true)
        .setKeepUntilMs(THEN_MS + 600_000)
        .build();
  }

  static LocalApplicationRecord finished() {
    return LocalApplicationRecord.newBuilder()
        .setId(new ApplicationId(THEN_MS, 2).toProto())
        .setUser("ada")
        .setFinishedAtMs(THEN_MS + 9000)
        .setLogsAggregated(true)
        .build();
  }

  static LaunchDescription launch() {
    return LaunchDescription.newBuilder()
        .setBoot(BOOT)
        .setResources(Resources.of(1024, 1).toProto())
        .setAccount(
            AccountRecord.newBuilder()
                .setName("ada")
                .setUid(1815)
                .setGid(1852)
                .addGroups(100)
                .setHome("/example/home"))
        .setWorkFolder("/example/work")
        .setLogFolder("/example/logs")
        .setSecretsFolder("/example/secrets")
        .addSharedFolders("/example/shared")
        .addGpus(1)
        .addCgroups(
            CgroupRecord.newBuilder()
                .setUnified(true)
                .setTop("/example")
                .setFolder("/example/cgroup/1")
                .addControllers("memory"))
        .build();
  }

  static CachedCopyRecord copy() {
    return CachedCopyRecord.newBuilder()
        .setKey(
            CachedCopyRecord.Key.newBuilder()
                .setResource(LocalResource.newBuilder().setUri("hdfs://namenode.example/job.jar"))
                .setScope("ada")
                .setFetcherUid(1815))
        .setContent("/example/cache/7/job.jar")
        .setSizeBytes(100)
        .setBoot(BOOT)
        .build();
  }

  static CacheHoldsRecord holds() {
    return CacheHoldsRecord.newBuilder().addCopies(7).build();
  }

  private static LocalContainerRecord.Builder container(ContainerId id) {
    return LocalContainerRecord.newBuilder()
        .setBoot(BOOT)
        .setGrant(
            GrantIdentifier.newBuilder()
                .setContainer(id.toProto())
                .setNode(NODE.toProto())
                .setResources(Resources.of(1024, 1).toProto())
                .setUser("ada")
                .setExpiresAtMs(THEN_MS + 600_000)
                .setPriority(20)
                .setRequestId(5));
  }

  private static SigningKeyProto.Builder key(int generation) {
    return SigningKeyProto.newBuilder()
        .setKeyId(generation)
        .setSecret(ByteString.copyFromUtf8("key " + generation));
  }
}
