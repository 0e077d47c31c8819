package io.weft.rm;

import static org.awaitility.Awaitility.await;

import io.weft.common.cluster.ClusterKeys;
import io.weft.common.testing.FreePorts;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.HandOverRequest;
import io.weft.proto.Standing;
import io.weft.rm.store.LossyRelay;
import io.weft.rm.store.StoreKeys;
import io.weft.rm.store.TestZooKeeper;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Real ResourceManagers in this process, each with a line to ZooKeeper that can be cut. */
final class HaGroup implements AutoCloseable {
  static final List<String> IDS = List.of("rm1", "rm2", "rm3");

  final TestZooKeeper zooKeeper;
  private final Map<String, TestResourceManager> members = new LinkedHashMap<>();
  private final Map<TestResourceManager, LossyRelay> lines = new HashMap<>();

  /** They share a home and a configuration folder. None runs yet. */
  HaGroup(Path folder) throws Exception {
    zooKeeper = new TestZooKeeper(folder.resolve("zookeeper"));
    Map<String, String> shared = new HashMap<>();
    shared.put(ClusterKeys.HA_ENABLED.name(), "true");
    shared.put(ClusterKeys.HA_IDS.name(), String.join(",", IDS));
    for (String id : IDS) {
      shared.put(
          ClusterKeys.RESOURCE_MANAGER_ADDRESS.name() + "." + id,
          FreePorts.onLoopback().toString());
    }
    for (String id : IDS) {
      LossyRelay line = new LossyRelay(zooKeeper.endpoint());
      Map<String, String> own = new HashMap<>(shared);
      own.put(ClusterKeys.HA_ID.name(), id);
      own.put(StoreKeys.HADOOP_ADDRESS.name(), line.endpoint().toString());
      members.put(id, new TestResourceManager(folder, own));
      lines.put(members.get(id), line);
    }
  }

  TestResourceManager member(String id) {
    return members.get(id);
  }

  /** Returns once it leads, or stands in line behind the one that does. */
  TestResourceManager start(String id) {
    TestResourceManager member = member(id);
    member.start();
    eventually(
        () -> {
          Standing standing = member.standing();
          return standing.hasLeader()
              && standing.getCandidatesList().stream().anyMatch(it -> it.getId().equals(id));
        });
    return member;
  }

  LossyRelay lineOf(TestResourceManager member) {
    return lines.get(member);
  }

  /** Returns once the one leads, and the other is back in line. */
  void handOver(TestResourceManager from, TestResourceManager to) {
    int running = from.standing().getCandidatesCount();
    requestHandOver(from, HandOverRequest.newBuilder().setTo(to.standing().getSelf().getId()));
    awaitLead(to);
    eventually(
        () ->
            to.standing().getCandidatesCount() >= Math.max(2, running)
                && from.standing().getLeader().getId().equals(to.standing().getSelf().getId()));
  }

  /** Returns the id of the one that is to lead. */
  static String requestHandOver(TestResourceManager leader, HandOverRequest.Builder request) {
    return ElectionServiceGrpc.newBlockingStub(leader.administrator().getChannel())
        .handOver(request.build())
        .getSuccessor()
        .getId();
  }

  static void awaitLead(TestResourceManager member) {
    eventually(() -> member.standing().getActive());
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(10)).atMost(Duration.ofSeconds(30)).until(condition);
  }

  @Override
  public void close() throws Exception {
    members.values().parallelStream().forEach(TestResourceManager::close);
    for (LossyRelay line : lines.values()) {
      line.close();
    }
    zooKeeper.close();
  }
}
