package io.weft.nm.localization;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.Clock;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.files.FileKeys;
import io.weft.nm.files.ReceivedTokens;
import io.weft.nm.files.UserFiles;
import io.weft.nm.state.CurrentRegistration;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.ApplicationTokens;
import io.weft.proto.DelegationToken;
import io.weft.proto.FileTask;
import io.weft.proto.LaunchDescription;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.security.Credentials;

/**
 * Under Kerberos, gives each container a file with its delegation tokens, and keeps that current. A
 * launch that brings such a file gets no more than the tokens that the ResourceManager has got
 * itself, since its ApplicationMaster may have left others out on purpose.
 */
public final class ContainerTokens {
  private static final Duration ABANDONMENT_CHECK = Duration.ofMillis(250);

  /**
   * @param version of the application's tokens that the file has, or zero if that is not known
   */
  private record TokenFile(UnixAccount account, Path path, long version) {}

  private final Map<ContainerId, TokenFile> tokenFiles = new ConcurrentHashMap<>();
  private final Duration patience;
  private final ReceivedTokens received;
  private final CurrentRegistration registration;
  private final UserFiles files;
  private final BlockingThreads workers;
  private final Executor updates;

  public ContainerTokens(
      Settings settings,
      ReceivedTokens received,
      CurrentRegistration registration,
      UserFiles files,
      BlockingThreads workers) {
    this.patience = settings.get(FileKeys.STALL_TIMEOUT);
    this.received = received;
    this.registration = registration;
    this.files = files;
    this.workers = workers;
    this.updates = MoreExecutors.newSequentialExecutor(workers);
  }

  /** Takes over the file of a container that an earlier run of the node has launched. */
  public void inherit(ContainerId container, LaunchDescription launch) {
    if (!launch.getTokenFile().isEmpty()) {
      tokenFiles.put(
          container,
          new TokenFile(UnixAccount.from(launch.getAccount()), Path.of(launch.getTokenFile()), 0));
    }
  }

  /** Begins to rewrite the files that lack a new token. It does not block. */
  public void update() {
    if (!tokenFiles.isEmpty()) {
      updates.execute(() -> tokenFiles.forEach(this::update));
    }
  }

  /**
   * Adds the container's file to its secrets. Blocks until the node has the application's tokens.
   *
   * @return the tokens to fetch its resources with
   */
  List<DelegationToken> prepare(
      ContainerPlan plan, FileTask.Furnish.Builder furnish, BooleanSupplier isAbandoned)
      throws IOException {
    if (plan.tokenFileName().isEmpty()) {
      return List.of();
    }
    String name = plan.tokenFileName().get();
    ApplicationTokens sent = await(plan, isAbandoned);
    Credentials credentials =
        CredentialsFormat.read(furnish.getSecretsOrDefault(name, ByteString.EMPTY));
    received.launchedWith(plan.id().application(), DelegationTokens.allIn(credentials));
    DelegationTokens.putAll(
        furnish.containsSecrets(name) ? replacements(sent) : sent.getTokensList(), credentials);
    furnish.putSecrets(name, CredentialsFormat.write(credentials));
    if (plan.grant().getMaster() && !sent.getFolderReader().isEmpty()) {
      shareHistory(plan, sent);
    }
    return DelegationTokens.union(DelegationTokens.allIn(credentials), sent.getTokensList());
  }

  /** A token may have been replaced while the container's resources were fetched. */
  void furnished(ContainerPlan plan, ContainerFolders folders) {
    plan.tokenFileName()
        .map(name -> new TokenFile(folders.account(), folders.secrets().resolve(name), 0))
        .ifPresent(
            file -> {
              tokenFiles.put(plan.id(), file);
              update();
            });
  }

  void release(ContainerId container) {
    tokenFiles.remove(container);
  }

  private ApplicationTokens await(ContainerPlan plan, BooleanSupplier isAbandoned)
      throws IOException {
    long giveUpAtMs = Clock.SYSTEM.monotonicMs() + patience.toMillis();
    while (!isAbandoned.getAsBoolean() && Clock.SYSTEM.monotonicMs() < giveUpAtMs) {
      Optional<ApplicationTokens> sent = received.await(plan.id().application(), ABANDONMENT_CHECK);
      if (sent.isPresent()) {
        return sent.get();
      }
    }
    throw new IOException("The ResourceManager has not sent the application's delegation tokens.");
  }

  /** So that the pages of a job can be shown while it runs. */
  private void shareHistory(ContainerPlan plan, ApplicationTokens sent) {
    FileTask.Builder task =
        UserFiles.taskWith(sent)
            .setShareHistory(
                FileTask.ShareHistory.newBuilder()
                    .setClusterDir(registration.clusterDir())
                    .setApplication(sent.getApplication()));
    if (task.getTokensCount() > 0) {
      workers.start(
          "let the ResourceManager read the history of " + plan.id().application(),
          () -> files.performFor(plan.user(), task));
    }
  }

  private void update(ContainerId container, TokenFile file) {
    ApplicationTokens sent = received.find(container.application()).orElse(null);
    if (sent == null || sent.getVersion() == file.version() || replacements(sent).isEmpty()) {
      return;
    }
    FileTask.Builder task =
        FileTask.newBuilder()
            .setUpdateTokenFile(file.path().toString())
            .addAllTokens(replacements(sent));
    BlockingThreads.attempt(
        "give " + container + " its new delegation tokens",
        () -> {
          files.perform(file.account(), task);
          tokenFiles.replace(
              container, file, new TokenFile(file.account(), file.path(), sent.getVersion()));
        });
  }

  private static List<DelegationToken> replacements(ApplicationTokens sent) {
    return sent.getTokensList().stream().filter(DelegationToken::getFromResourceManager).toList();
  }
}
