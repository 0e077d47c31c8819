package io.weft.rm.core;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.Keyring;
import io.weft.common.text.PlainText;
import io.weft.proto.KeyState;
import io.weft.proto.StoredRecord;
import io.weft.rm.hosts.HostConfiguration;
import io.weft.rm.hosts.HostLists;
import io.weft.rm.keys.KeyStateFile;
import io.weft.rm.queues.EditedQueueFiles;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.store.StateStore;
import io.weft.rm.store.StoreReplica;
import io.weft.rm.store.StoredState;
import io.weft.rm.term.Term;
import io.weft.rm.users.UserResolver;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes each term's core from the store and the operator's files. A bad file stops a start, where
 * somebody is watching, but never a takeover, which uses the file as it last read it.
 */
public final class CoreRecovery {
  /** Adds to what the store has said all that this daemon was started with. */
  public interface TermFactory {
    Term create(StoredState stored, EventLoop loop, StateStore store);
  }

  private static final Logger LOG = LoggerFactory.getLogger(CoreRecovery.class);

  private final Settings settings;
  private final HostConfiguration hosts;
  private final UserResolver users;
  private final Keyring keyring;
  private final KeyStateFile keyFile;
  private final Runnable saveKeysInBackground;
  private final TermFactory terms;
  private final TakeoverRehearsal rehearsal;
  private KeyState applied = KeyState.getDefaultInstance();
  private HostLists hostLists;
  private SchedulerConfiguration queueFiles;

  /** A single ResourceManager's first term comes right after its start. */
  private boolean filesAreFresh;

  public CoreRecovery(
      Settings settings,
      HostConfiguration hosts,
      UserResolver users,
      Keyring keyring,
      KeyStateFile keyFile,
      Runnable saveKeysInBackground,
      TermFactory terms) {
    this.settings = settings;
    this.hosts = hosts;
    this.users = users;
    this.keyring = keyring;
    this.keyFile = keyFile;
    this.saveKeysInBackground = saveKeysInBackground;
    this.terms = terms;
    this.rehearsal = new TakeoverRehearsal(terms, this::readQueueFiles);
    this.hostLists = hosts.read();
    keyFile.known().ifPresent(keyring::update);
    this.queueFiles = readQueueFiles();
    this.filesAreFresh = !settings.get(ClusterKeys.HA_ENABLED);
  }

  /** Does the slow part of making a core, and returns the rest, which runs on the loop. */
  public BiFunction<EventLoop, StateStore, ResourceManagerCore> prepare(StoredState stored) {
    if (!filesAreFresh) {
      readFilesAgain();
    }
    filesAreFresh = false;
    HostLists lists = hostLists;
    EditedQueueFiles queues = EditedQueueFiles.recovered(queueFiles, stored.records());
    queues.configuration().warnings().forEach(warning -> LOG.warn(PlainText.oneLine(warning)));
    users.prepareFor(queues.configuration());
    List<StoredRecord> records = keyFile.updated(stored.records());
    return (loop, store) -> {
      ResourceManagerCore core =
          new ResourceManagerCore(terms.create(stored, loop, store), queues, lists, records);
      core.keys().publishTo(keyring);
      remember(core.keys().state());
      core.keys().whenAcceptedChanges(() -> remember(core.keys().state()));
      return core;
    };
  }

  /** For a standby, each time that it has caught up with the store. */
  public void rehearse(StoreReplica replica) {
    rehearsal.startIfDue(replica, hostLists);
  }

  /** A standby must know what is revoked, since calls that it lets in may meet its new core. */
  public void applyKeys(KeyState keys) {
    if (!keys.equals(applied)) {
      applied = keys;
      keyring.update(remember(keys));
    }
  }

  @CanIgnoreReturnValue
  private KeyState remember(KeyState keys) {
    KeyState all = keyFile.learn(keys);
    saveKeysInBackground.run();
    return all;
  }

  private void readFilesAgain() {
    hostLists = latest(hosts::read, hostLists);
    queueFiles = latest(this::readQueueFiles, queueFiles);
    try {
      users.refresh(SettingsFiles.reread(settings));
    } catch (WeftException e) {
      reportUnreadable(e);
    }
  }

  private SchedulerConfiguration readQueueFiles() {
    return SchedulerConfiguration.load(settings, List.of());
  }

  private static <T> T latest(Supplier<T> reading, T lastGood) {
    try {
      return reading.get();
    } catch (WeftException e) {
      reportUnreadable(e);
      return lastGood;
    }
  }

  private static void reportUnreadable(WeftException why) {
    LOG.error(
        "A file's last good version applies for now. {}", PlainText.indented(why.getMessage()));
  }
}
