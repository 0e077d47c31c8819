package io.weft.nm.files;

import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.security.PrivateFiles;
import io.weft.nm.accounts.AccountResolver;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Folders;
import io.weft.nm.system.SystemPrograms;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.FileHelperSetup;
import io.weft.proto.FileTask;
import io.weft.proto.FileTaskResult;
import java.io.IOException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The one way in which the node works on users' files: in this process for its own account, and
 * through a helper process for any other. Every method blocks.
 */
public final class UserFiles implements AutoCloseable {
  /** They touch no local file, so the node can do them with its own rights. */
  private static final Set<FileTask.KindCase> RELAYED =
      Set.of(
          FileTask.KindCase.LIST_ARCHIVED_LOGS,
          FileTask.KindCase.READ_ARCHIVE,
          FileTask.KindCase.LIST_FILES,
          FileTask.KindCase.EXPIRE_ARCHIVED_LOGS,
          FileTask.KindCase.EXPIRE_HISTORY,
          FileTask.KindCase.DISCARD_STAGING);

  /** Helpers get the settings of file systems and of FileKeys, and none of the daemons' others. */
  private static final List<String> WITHHELD = List.of("weft.", "yarn.", "hadoop.zk.");

  private static final Duration UNLOCK_LIMIT = Duration.ofSeconds(5);

  private final Map<UnixAccount, HelperProcess> helpers = new HashMap<>();
  private final Set<UnixAccount> recentlyUsed = new HashSet<>();
  private final AccountResolver accounts;
  private final FileTaskRunner own;
  private final ReceivedTokens tokens;
  private final Supplier<Optional<StorageClient>> relay;
  private final BlockingThreads workers;
  private final Duration readTimeout;
  private final FileHelperSetup setup;
  private boolean closed;

  /**
   * @param relay present if the cluster's folder is secured
   */
  public UserFiles(
      Settings settings,
      ReceivedTokens tokens,
      Supplier<Optional<StorageClient>> relay,
      BlockingThreads workers) {
    this.tokens = tokens;
    this.relay = relay;
    this.workers = workers;
    this.readTimeout = settings.get(FileKeys.READ_TIMEOUT);
    this.accounts = new AccountResolver(settings);
    this.own = new FileTaskRunner(settings);
    FileHelperSetup.Builder shared = FileHelperSetup.newBuilder();
    settings.entries().entrySet().stream()
        .filter(entry -> WITHHELD.stream().noneMatch(entry.getKey()::startsWith))
        .forEach(entry -> shared.putSettings(entry.getKey(), entry.getValue().value()));
    Stream.of(
            FileKeys.MAX_UNPACKED_MB,
            FileKeys.MAX_UNPACKED_FILES,
            FileKeys.MAX_USER_LOGS_MB,
            FileKeys.MAX_TOTAL_LOGS_MB)
        .forEach(key -> shared.putSettings(key.name(), settings.get(key).toString()));
    this.setup = shared.build();
  }

  public static FileTask.Builder taskWith(ApplicationTokens tokens) {
    return FileTask.newBuilder()
        .addAllTokens(tokens.getTokensList())
        .setFolderReader(tokens.getFolderReader());
  }

  public AccountResolver accounts() {
    return accounts;
  }

  public FileTaskResult perform(UnixAccount account, FileTask.Builder task) throws IOException {
    return requireSuccess(
        account.isOwn() ? own.perform(task.build()) : helper(account).perform(task.build()));
  }

  private static FileTaskResult requireSuccess(FileTaskResult result) throws IOException {
    if (!result.getFailure().isEmpty()) {
      throw new IOException(result.getFailure());
    }
    return result;
  }

  /**
   * With the rights of the account that acts for this user, and in the user's name. In a secured
   * cluster folder, a task that has no tokens goes through the ResourceManager, and never by the
   * node's own principal.
   */
  public FileTaskResult performFor(String user, FileTask.Builder task) throws IOException {
    task.setUser(user);
    Optional<StorageClient> secured = relay.get();
    if (secured.isPresent() && task.hasArchiveLogs()) {
      ApplicationId application = ApplicationId.from(task.getArchiveLogs().getApplication());
      task.mergeFrom(taskWith(tokens.forLogs(application)).build());
      if (task.getTokensCount() == 0) {
        throw new IOException("the node has no delegation token of " + application);
      }
    }
    return secured.isPresent() && task.getTokensCount() == 0 && RELAYED.contains(task.getKindCase())
        ? requireSuccess(own.performThrough(secured.get(), task.build()))
        : perform(accounts.actingFor(user), task);
  }

  /** As {@link #performFor}, for a read of the cluster's folder that a caller is waiting for. */
  public FileTaskResult readFor(String user, FileTask.Builder task) throws IOException {
    try {
      return workers
          .supply(() -> performFor(user, task))
          .orTimeout(readTimeout.toMillis(), TimeUnit.MILLISECONDS)
          .join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof TimeoutException) {
        throw new IOException(
            "the cluster's folder did not answer within %d ms (%s)"
                .formatted(readTimeout.toMillis(), FileKeys.READ_TIMEOUT.name()),
            e);
      }
      throw new IOException(FailureMessages.describe(e), e);
    }
  }

  /**
   * Gives the account a private folder, unless it has that one already. The parent stays ours, so
   * that the account cannot put anything else in its place.
   */
  public synchronized Path createFor(Path folder, UnixAccount account) throws IOException {
    if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      Folders.createTraversable(Folders.parent(folder));
      PrivateFiles.createFolders(folder);
      if (!account.isOwn()) {
        Files.setAttribute(folder, "unix:gid", (int) account.gid());
        Files.setAttribute(folder, "unix:uid", (int) account.uid());
      }
    }
    return folder;
  }

  /**
   * Has the account give itself back the rights to all that it has in a folder from {@link
   * #createFor}.
   */
  public static void unlock(Path folder, UnixAccount account) throws IOException {
    // The account could read the node's environment otherwise.
    List<String> command = new ArrayList<>(List.of("env", "-i"));
    command.addAll(account.commandPrefix());
    command.addAll(List.of("chmod", "-R", "u+rwX", "--", folder.toString()));
    SystemPrograms.run(command, UNLOCK_LIMIT);
  }

  /** Removes a folder from {@link #createFor}. What is in it is deleted with its owner's rights. */
  public void remove(Path folder) throws IOException {
    if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    try {
      Files.deleteIfExists(folder);
    } catch (DirectoryNotEmptyException occupied) {
      UnixAccount owner = accounts.ownerOf(folder);
      FileTask.Builder empty = FileTask.newBuilder().setEmpty(folder.toString());
      try {
        perform(owner, empty);
      } catch (IOException perhapsItsHelperWasStopped) {
        perform(owner, empty);
      }
      Files.deleteIfExists(folder);
    }
  }

  /** Removes a folder of ours that holds accounts' folders. */
  public void removeAllIn(Path parent) throws IOException {
    for (Path folder : Folders.children(parent)) {
      remove(folder);
    }
    Files.deleteIfExists(parent);
  }

  /** Ends the helpers that have had no work since the last call. */
  public synchronized void retireIdleHelpers() {
    helpers.forEach(
        (account, helper) -> {
          if (!recentlyUsed.remove(account) && helper.isIdle()) {
            helper.end();
          }
        });
    helpers.values().removeIf(HelperProcess::hasEnded);
  }

  @Override
  public synchronized void close() {
    closed = true;
    helpers.values().forEach(HelperProcess::end);
  }

  private synchronized HelperProcess helper(UnixAccount account) throws IOException {
    if (closed) {
      throw new IOException("the node is shutting down");
    }
    recentlyUsed.add(account);
    HelperProcess helper = helpers.get(account);
    if (helper == null || helper.hasEnded()) {
      helper = new HelperProcess(account, setup);
      helpers.put(account, helper);
    }
    return helper;
  }
}
