package io.weft.rm.store;

import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.proto.StoreHeader;
import io.weft.proto.StoredRecord;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.api.CuratorEvent;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Claims the next epoch, which fences off every earlier writer, and only then reads the store. */
final class Takeover {
  static final int FORMAT = 1;

  private static final Logger LOG = LoggerFactory.getLogger(Takeover.class);

  record Result(StoredState state, FencedWriter writer) {}

  private final CuratorFramework client;
  private final Layout layout;
  private final RecordCipher cipher;
  private final Set<String> existing = new HashSet<>();

  Takeover(CuratorFramework client, Layout layout, RecordCipher cipher) {
    this.client = client;
    this.layout = layout;
    this.cipher = cipher;
  }

  Result run(List<ACL> parentAcl) throws Exception {
    createIfAbsent(Layout.PARENT, new byte[0], parentAcl);
    createIfAbsent(
        layout.root(),
        StoreHeader.newBuilder().setFormat(FORMAT).build().toByteArray(),
        layout.privateAcl());
    Stat stat = new Stat();
    StoreHeader header = successor(client.getData().storingStatIn(stat).forPath(layout.root()));
    Stat claimed =
        client
            .setData()
            .withVersion(stat.getVersion())
            .forPath(layout.root(), header.toByteArray());
    Map<String, byte[]> sealed = readRecords();
    FencedWriter writer = new FencedWriter(client, layout, claimed.getVersion(), existing);

    List<StoredRecord> records = new ArrayList<>();
    for (Map.Entry<String, byte[]> entry : sealed.entrySet()) {
      String name = ZKPaths.getNodeFromPath(entry.getKey());
      Optional<StoredRecord> record = cipher.open(name, entry.getValue());
      if (record.isPresent()) {
        records.add(record.get());
      } else {
        String aside = layout.corrupt() + "/" + name + "-" + header.getEpoch();
        writer.commit(
            List.of(
                new FencedWriter.Change(aside, Optional.of(entry.getValue())),
                new FencedWriter.Change(entry.getKey(), Optional.empty())));
        LOG.error("The stored record of {} is corrupt. It is set aside as {}.", name, aside);
      }
    }
    return new Result(
        new StoredState(header.getEpoch(), header.getClusterTimestamp(), records), writer);
  }

  private StoreHeader successor(byte[] stored) {
    StoreHeader header;
    try {
      header = StoreHeader.parseFrom(stored);
    } catch (InvalidProtocolBufferException e) {
      header = StoreHeader.getDefaultInstance();
    }
    if (header.getFormat() != FORMAT) {
      throw WeftException.invalidConfiguration(
          header.getFormat() > FORMAT
              ? "%s in ZooKeeper has format %d, and this weft reads format %d. Run a newer weft."
                  .formatted(layout.root(), header.getFormat(), FORMAT)
              : layout.root() + " in ZooKeeper has a damaged header. Restore it from a backup.");
    }
    return header.toBuilder()
        .setEpoch(header.getEpoch() + 1)
        .setClusterTimestamp(Math.max(Clock.SYSTEM.wallMs(), header.getClusterTimestamp() + 1))
        .build();
  }

  private void createIfAbsent(String path, byte[] data, List<ACL> acl) throws Exception {
    if (client.checkExists().forPath(path) == null) {
      client.create().withACL(acl).forPath(path, data);
    }
  }

  /** By path. All the reads are sent before the first answer is awaited. */
  private Map<String, byte[]> readRecords() throws Exception {
    List<CompletableFuture<CuratorEvent>> reads = new ArrayList<>();
    if (children(layout.root()).contains(layout.records())) {
      for (String bucket : children(layout.records())) {
        for (String path : children(bucket)) {
          CompletableFuture<CuratorEvent> read = new CompletableFuture<>();
          client.getData().inBackground((unused, event) -> read.complete(event)).forPath(path);
          reads.add(read);
        }
      }
    }
    Map<String, byte[]> sealed = new TreeMap<>();
    for (CompletableFuture<CuratorEvent> read : reads) {
      CuratorEvent event = read.get();
      KeeperException.Code code = KeeperException.Code.get(event.getResultCode());
      if (code != KeeperException.Code.OK) {
        throw KeeperException.create(code, event.getPath());
      }
      sealed.put(event.getPath(), Objects.requireNonNullElse(event.getData(), new byte[0]));
    }
    return sealed;
  }

  private List<String> children(String parent) throws Exception {
    List<String> paths =
        client.getChildren().forPath(parent).stream().map(name -> parent + "/" + name).toList();
    existing.addAll(paths);
    return paths;
  }
}
