package io.weft.nm.state;

import com.google.common.util.concurrent.MoreExecutors;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.nm.core.NodeStateStore;
import io.weft.nm.core.RecoveredState;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.KernelFiles;
import io.weft.proto.ErrorCode;
import io.weft.proto.LocalContainerRecord;
import io.weft.proto.TermsRecord;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.LoggerFactory;

/**
 * The store in the node's state folder. Its files are not synced: they must outlast the process,
 * and no container outlasts the kernel.
 */
public final class FileNodeStateStore implements NodeStateStore {
  private static final String TERMS = "latest";

  private final RecordFolder<LocalContainerRecord> containers;
  private final RecordFolder<TermsRecord> terms;
  private final Executor inOrder;

  public FileNodeStateStore(StateFolder state, BlockingThreads workers) throws IOException {
    this.containers = state.records("containers", LocalContainerRecord.parser());
    this.terms = state.records("terms", TermsRecord.parser());
    this.inOrder = MoreExecutors.newSequentialExecutor(workers);
  }

  /** Blocks. */
  public RecoveredState read(List<ApplicationId> applications) throws IOException {
    return new RecoveredState(
        terms
            .readAll(TermsRecord::hasWelcome)
            .getOrDefault(TERMS, TermsRecord.getDefaultInstance()),
        containers.readAll(LocalContainerRecord::hasGrant).values().stream()
            // After a power cut there is no telling whether a command had begun.
            .map(
                it ->
                    it.getBoot().equals(KernelFiles.BOOT_ID)
                        ? it
                        : it.toBuilder().clearSpec().build())
            .toList(),
        applications);
  }

  @Override
  public CompletableFuture<Void> write(LocalContainerRecord record) {
    ContainerId id = ContainerId.from(record.getGrant().getContainer());
    return perform(
        () -> containers.write(id, record.toBuilder().setBoot(KernelFiles.BOOT_ID).build()));
  }

  @Override
  public void erase(ContainerId container) {
    var unused = perform(() -> containers.delete(container));
  }

  @Override
  public void writeTerms(TermsRecord latest) {
    var unused = perform(() -> terms.write(TERMS, latest));
  }

  /** For a node that stops for good, so that it may start again under any ResourceManager. */
  public CompletableFuture<Void> eraseTerms() {
    return perform(() -> terms.delete(TERMS));
  }

  /** Completes once all that was asked so far is done. */
  public CompletableFuture<Void> flush() {
    return perform(() -> {});
  }

  private CompletableFuture<Void> perform(BlockingThreads.Task task) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            task.run();
          } catch (IOException e) {
            String problem = "The node cannot write its state: " + FailureMessages.describe(e);
            LoggerFactory.getLogger(FileNodeStateStore.class).warn("{}", problem);
            throw new WeftException(ErrorCode.INTERNAL, problem, e);
          }
        },
        inOrder);
  }
}
