package io.weft.nm.state;

import io.weft.common.ids.ApplicationId;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.system.Folders;
import io.weft.nm.system.Workers;
import io.weft.proto.LocalApplicationRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The applications that have files or logs on this node, in memory and on disk. */
public final class ApplicationRecords {
  private final Map<ApplicationId, LocalApplicationRecord> records = new HashMap<>();
  private final Path folder;

  /** Applications that ran when the node last stopped count as finished here. */
  public ApplicationRecords(StateFolder state) throws IOException {
    this.folder = state.folder("applications");
    for (Path file : Folders.children(folder)) {
      if (!file.getFileName().toString().startsWith(".")) {
        Workers.attempt("read " + file, () -> load(file));
      }
    }
  }

  public synchronized void arrived(ContainerPlan plan) throws IOException {
    ApplicationId id = plan.id().application();
    if (isAnothers(id, plan.user())) {
      throw new IOException("this node has another user's logs under the id " + id);
    }
    save(
        records.getOrDefault(id, LocalApplicationRecord.getDefaultInstance()).toBuilder()
            .setId(id.toProto())
            .setUser(plan.user())
            .putAllServiceData(plan.spec().getServiceDataMap())
            .clearFinishedAtMs()
            .clearLogsAggregated()
            .build());
  }

  /** An id that the ResourceManager has forgotten can be submitted again, by anyone. */
  public synchronized boolean isAnothers(ApplicationId id, String user) {
    LocalApplicationRecord record = records.get(id);
    return record != null && !record.getUser().equals(user);
  }

  public synchronized void finish(ApplicationId id) throws IOException {
    LocalApplicationRecord record = records.get(id);
    if (record != null && record.getFinishedAtMs() == 0) {
      save(
          record.toBuilder()
              .clearServiceData()
              .setFinishedAtMs(System.currentTimeMillis())
              .build());
    }
  }

  public synchronized void finishAll() throws IOException {
    for (ApplicationId id : List.copyOf(records.keySet())) {
      finish(id);
    }
  }

  public synchronized List<LocalApplicationRecord> finished() {
    return records.values().stream().filter(record -> record.getFinishedAtMs() != 0).toList();
  }

  /** False once the application has come back to the node, as it may after a restart. */
  public synchronized boolean isCurrent(LocalApplicationRecord record) {
    return record.equals(records.get(ApplicationId.from(record.getId())));
  }

  /** Returns the record as it is then. */
  public synchronized LocalApplicationRecord markAggregated(LocalApplicationRecord record)
      throws IOException {
    LocalApplicationRecord marked = record.toBuilder().setLogsAggregated(true).build();
    if (isCurrent(record)) {
      save(marked);
    }
    return marked;
  }

  public synchronized void forget(LocalApplicationRecord record) throws IOException {
    ApplicationId id = ApplicationId.from(record.getId());
    if (records.remove(id, record)) {
      Files.deleteIfExists(folder.resolve(id.toString()));
    }
  }

  private void load(Path file) throws IOException {
    LocalApplicationRecord record = LocalApplicationRecord.parseFrom(Files.readAllBytes(file));
    ApplicationId id = ApplicationId.parse(file.getFileName().toString());
    records.put(id, record.toBuilder().setId(id.toProto()).build());
    finish(id);
  }

  private void save(LocalApplicationRecord record) throws IOException {
    ApplicationId id = ApplicationId.from(record.getId());
    if (!record.equals(records.put(id, record))) {
      StateFolder.replace(folder.resolve(id.toString()), record);
    }
  }
}
