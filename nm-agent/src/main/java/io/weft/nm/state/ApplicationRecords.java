package io.weft.nm.state;

import io.weft.common.ids.ApplicationId;
import io.weft.nm.core.ContainerPlan;
import io.weft.proto.LocalApplicationRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** The applications that have files or logs on this node, in memory and on disk. */
public final class ApplicationRecords {
  private final Map<ApplicationId, LocalApplicationRecord> records = new ConcurrentHashMap<>();
  private final RecordFolder<LocalApplicationRecord> folder;

  public ApplicationRecords(StateFolder state) throws IOException {
    this.folder = state.records("applications", LocalApplicationRecord.parser());
    for (LocalApplicationRecord record : folder.readAll(LocalApplicationRecord::hasId).values()) {
      records.put(ApplicationId.from(record.getId()), record);
    }
  }

  public synchronized void arrived(ContainerPlan plan) throws IOException {
    ApplicationId id = plan.id().application();
    if (isAnothers(id, plan.user())) {
      throw new IOException("this node has another user's logs under the id " + id);
    }
    LocalApplicationRecord.Builder record =
        records.getOrDefault(id, LocalApplicationRecord.getDefaultInstance()).toBuilder();
    if (plan.grant().hasLogPatterns() && !record.hasLogPatterns()) {
      record
          .setLogPatterns(plan.grant().getLogPatterns())
          .setRolledAtMs(System.currentTimeMillis());
    }
    save(
        record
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

  /** The applications that have not finished. */
  public synchronized SortedMap<ApplicationId, LocalApplicationRecord> running() {
    SortedMap<ApplicationId, LocalApplicationRecord> running = new TreeMap<>();
    records.forEach(
        (id, record) -> {
          if (record.getFinishedAtMs() == 0) {
            running.put(id, record);
          }
        });
    return running;
  }

  /**
   * Those that run, or whose logs are still to be aggregated. It takes no lock, so never blocks.
   */
  public Set<ApplicationId> needingTokens(boolean aggregates) {
    return records.values().stream()
        .filter(
            record -> record.getFinishedAtMs() == 0 || (aggregates && !record.getLogsAggregated()))
        .map(record -> ApplicationId.from(record.getId()))
        .collect(Collectors.toSet());
  }

  public synchronized List<LocalApplicationRecord> all() {
    return List.copyOf(records.values());
  }

  public synchronized Optional<LocalApplicationRecord> find(ApplicationId id) {
    return Optional.ofNullable(records.get(id));
  }

  public synchronized void markRolled(ApplicationId id, long atMs) throws IOException {
    LocalApplicationRecord record = records.get(id);
    if (record != null) {
      save(record.toBuilder().setRolledAtMs(atMs).build());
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
      folder.delete(id);
    }
  }

  private void save(LocalApplicationRecord record) throws IOException {
    ApplicationId id = ApplicationId.from(record.getId());
    if (!record.equals(records.put(id, record))) {
      folder.write(id, record);
    }
  }
}
