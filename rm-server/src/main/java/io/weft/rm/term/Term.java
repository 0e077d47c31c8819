package io.weft.rm.term;

import io.weft.common.ids.Endpoint;
import io.weft.common.loop.EventLoop;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import io.weft.proto.Candidate;
import io.weft.proto.Standing;
import io.weft.proto.StoredRecord;
import io.weft.rm.delegation.DelegationServices;
import io.weft.rm.store.StateStore;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What stays the same for as long as one ResourceManager leads.
 *
 * @param standing has its addresses, and those of the others
 * @param loop runs nothing once the term is over
 * @param store writes nothing once another term has begun
 * @param delegation present under Kerberos
 */
public record Term(
    long epoch,
    long clusterTimestamp,
    RootSecrets secrets,
    URI clusterDirectory,
    List<Endpoint> resourceManagers,
    Supplier<Standing> standing,
    ResourceManagerLimits limits,
    EventLoop loop,
    StateStore store,
    Optional<DelegationServices> delegation) {

  /** One that calls no other service. */
  public Term withoutDelegation() {
    return new Term(
        epoch,
        clusterTimestamp,
        secrets,
        clusterDirectory,
        resourceManagers,
        standing,
        limits,
        loop,
        store,
        Optional.empty());
  }

  public Candidate leader() {
    return standing.get().getSelf();
  }

  public String clusterId() {
    return secrets.clusterId();
  }

  /**
   * Signs users' tokens. What it signs outlasts the replacement of an old secret, so it is not for
   * callers who have shown nothing but a token of that one.
   */
  public SigningKey rootKey() {
    return secrets.newest();
  }

  public long wallMs() {
    return loop.clock().wallMs();
  }

  public long monotonicMs() {
    return loop.clock().monotonicMs();
  }

  /** Completes on the loop, once the record is durable. */
  public CompletableFuture<Void> stored(StoredRecord record) {
    CompletableFuture<Void> durable = new CompletableFuture<>();
    store.put(record, () -> durable.complete(null));
    return durable;
  }
}
