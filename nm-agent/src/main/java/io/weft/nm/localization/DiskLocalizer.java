package io.weft.nm.localization;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.protobuf.ByteString;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.containers.LocalApplication;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.tls.Trust;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.auxiliary.AuxiliaryServices;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.core.Localizer;
import io.weft.nm.core.RecoveredState;
import io.weft.nm.files.ImageResolver;
import io.weft.nm.files.UserFiles;
import io.weft.nm.health.DiskSet;
import io.weft.nm.health.HealthKeys;
import io.weft.nm.health.NodeFolders;
import io.weft.nm.logs.LocalLogs;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.Folders;
import io.weft.proto.DelegationToken;
import io.weft.proto.FileTask;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.ImageSource;
import io.weft.proto.LocalApplicationRecord;
import io.weft.proto.LocalContainerRecord;
import io.weft.proto.LocalResource;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Containers' folders on the local disks. Each disk has {@code applications/APP/shared}, {@code
 * applications/APP/CONTAINER} and {@code cache/N}, which belong to accounts; the rest is ours.
 */
public final class DiskLocalizer implements Localizer {
  private static final String APPLICATIONS = "applications";
  private static final String SHARED = "shared";
  private static final CompletableFuture<Void> NOTHING = CompletableFuture.completedFuture(null);

  private record Localization(CompletableFuture<?> workspace, AtomicBoolean abandoned) {}

  private final Map<ContainerId, Localization> localizations = new HashMap<>();
  private final Map<ApplicationId, CompletableFuture<Void>> removals = new ConcurrentHashMap<>();
  private final NodeFolders folders;
  private final DiskSet disks;
  private final UserFiles files;

  private final ResourceCache cache;
  private final ImageResolver images;
  private final LocalLogs logs;
  private final AuxiliaryServices services;
  private final ContainerTokens tokens;
  private final BlockingThreads workers;
  private final ByteString authorities;

  public DiskLocalizer(
      Settings settings,
      NodeFolders folders,
      UserFiles files,
      ImageResolver images,
      LocalLogs logs,
      AuxiliaryServices services,
      ContainerTokens tokens,
      BlockingThreads workers,
      Trust trust)
      throws IOException {
    this.folders = folders;
    this.disks = folders.local();
    this.files = files;

    this.cache = new ResourceCache(settings, disks, folders.state(), files, workers);
    this.images = images;
    this.logs = logs;
    this.services = services;
    this.tokens = tokens;
    this.workers = workers;
    this.authorities = ByteString.copyFromUtf8(trust.pem());
  }

  /**
   * Takes over the folders of an earlier run of the node, and begins to remove those that nothing
   * will come back for. Blocks.
   *
   * @param applications those that have not finished
   * @param recovered whose unfinished containers the node will be asked to release or localize
   *     again
   * @param launched those of them whose commands have begun
   */
  public void inherit(
      Map<ApplicationId, LocalApplicationRecord> applications,
      RecoveredState recovered,
      Set<ContainerId> launched)
      throws IOException {
    Set<ContainerId> unfinished = recovered.unfinished();
    ListMultimap<ApplicationId, GrantIdentifier> grants = ArrayListMultimap.create();
    for (LocalContainerRecord container : recovered.containers()) {
      ContainerId id = ContainerId.from(container.getGrant().getContainer());
      if (unfinished.contains(id)) {
        grants.put(id.application(), container.getGrant());
      }
    }
    applications.forEach(
        (id, record) ->
            BlockingThreads.attempt(
                "tell the auxiliary services of " + id,
                () -> services.inherit(new SharedFolders(id, disks), record, grants.get(id))));
    cache.inherit(launched, applications.keySet());
    Set<String> kept = new HashSet<>(Set.of(SHARED));
    applications.keySet().forEach(id -> kept.add(id.toString()));
    unfinished.forEach(id -> kept.addAll(List.of(id.toString(), id.application().toString())));
    for (Path disk : disks.all()) {
      for (Path application : Folders.children(applicationsFolder(disk))) {
        if (!kept.contains(application.getFileName().toString())) {
          workers.start("remove " + application, () -> files.removeAllIn(application));
          continue;
        }
        Folders.children(application).stream()
            .filter(container -> !kept.contains(container.getFileName().toString()))
            .forEach(stray -> workers.start("remove " + stray, () -> files.remove(stray)));
      }
    }
  }

  @Override
  public CompletableFuture<ContainerFolders> localize(ContainerPlan plan) {
    AtomicBoolean abandoned = new AtomicBoolean();
    CompletableFuture<ContainerFolders> workspace = workers.supply(() -> prepare(plan, abandoned));
    localizations.put(plan.id(), new Localization(workspace, abandoned));
    return workspace;
  }

  @Override
  public void release(ContainerId container) {
    Localization localization =
        Objects.requireNonNullElse(
            localizations.remove(container), new Localization(NOTHING, new AtomicBoolean()));
    localization.abandoned().set(true);
    CompletableFuture<Void> removal =
        workers.after(
            localization.workspace(),
            "remove the files of " + container,
            () -> {
              tokens.release(container);
              services.containerEnded(container);
              cache.release(container);
              removeFolderOf(container);
            });
    var unused = removals.merge(container.application(), removal, CompletableFuture::allOf);
  }

  @Override
  public void applicationFinished(ApplicationId application) {
    CompletableFuture<Void> removal =
        workers.after(
            removals.getOrDefault(application, NOTHING),
            "remove the files of " + application,
            () -> remove(application));
    removals.put(application, removal);
    var unused = removal.thenRun(() -> removals.remove(application));
  }

  /** Lets the removals that have begun finish, and then removes all the rest. */
  public CompletableFuture<Void> close() {
    return workers.after(
        CompletableFuture.allOf(removals.values().toArray(CompletableFuture<?>[]::new)),
        "clear the local folders",
        this::clear);
  }

  private void clear() {
    for (Path disk : disks.all()) {
      BlockingThreads.attempt(
          "clear " + disk,
          () -> {
            for (Path application : Folders.children(applicationsFolder(disk))) {
              files.removeAllIn(application);
            }
            files.removeAllIn(disk.resolve(ResourceCache.FOLDER));
          });
    }
  }

  private ContainerFolders prepare(ContainerPlan plan, AtomicBoolean abandoned) throws IOException {
    ApplicationId application = plan.id().application();
    UnixAccount account = files.accounts().actingFor(plan.user());
    folders.requireUsable();
    Path logFolder = logs.open(plan, account);
    List<Path> shared = new ArrayList<>();
    for (Path disk : disks.usable()) {
      shared.add(files.createFor(sharedFolder(disk, application), account));
    }
    services.containerArrived(new SharedFolders(application, disks), plan, shared);
    // An earlier run of the node may have begun to fill it.
    removeFolderOf(plan.id());
    Path own =
        files.createFor(folder(disks.next(), application).resolve(plan.id().toString()), account);
    requireReachable(own, HealthKeys.LOCAL_DIRS, account);
    requireReachable(logFolder, HealthKeys.LOG_DIRS, account);
    ContainerFolders workspace =
        new ContainerFolders(
            account, own.resolve("work"), own.resolve("secrets"), logFolder, shared);
    FileTask.Furnish.Builder furnish =
        FileTask.Furnish.newBuilder()
            .setWorkFolder(workspace.work().toString())
            .setSecretsFolder(workspace.secrets().toString())
            .putAllSecrets(plan.spec().getSecretsMap());
    if (!authorities.isEmpty()) {
      furnish.putSecrets(ContainerVariables.AUTHORITIES_SECRET, authorities);
    }
    List<DelegationToken> proof = tokens.prepare(plan, furnish, abandoned::get);
    Optional<Path> image =
        plan.spec().hasImage() ? Optional.of(acquireImage(plan, account, proof)) : Optional.empty();
    for (LocalResource resource : plan.spec().getResourcesList()) {
      furnish.putLinks(
          resource.getLinkName(), cache.acquire(resource, plan, account, proof).toString());
      if (abandoned.get()) {
        throw new IOException("The container was stopped.");
      }
    }
    cache.recordHolds(plan.id());
    files.perform(account, FileTask.newBuilder().setFurnish(furnish));
    tokens.furnished(plan, workspace);
    return workspace.withCopies(
        furnish.getLinksMap().values().stream().map(Path::of).toList(), image);
  }

  private Path acquireImage(ContainerPlan plan, UnixAccount account, List<DelegationToken> proof)
      throws IOException {
    ImageSource source = images.resolve(plan.grant(), plan.spec().getImage(), proof);
    try {
      return cache.acquireImage(source, plan, account, proof);
    } catch (IOException e) {
      throw ImageResolver.failure(plan.spec().getImage(), e);
    }
  }

  private void removeFolderOf(ContainerId container) throws IOException {
    for (Path disk : disks.all()) {
      files.remove(folder(disk, container.application()).resolve(container.toString()));
    }
  }

  /** The default folders are in WEFT_HOME, which is closed to other accounts. */
  private void requireReachable(Path folder, Key<?> key, UnixAccount account) throws IOException {
    FileTask.Builder probe = FileTask.newBuilder().setProbe(folder.toString());
    if (!account.isOwn() && !files.perform(account, probe).getWritable()) {
      throw new IOException(
          "The account '%s' cannot reach %s. Set %s to a folder that every account may pass through."
              .formatted(account.name(), folder, key.name()));
    }
  }

  private void remove(ApplicationId application) throws IOException {
    services.applicationFinished(application);
    cache.applicationFinished(application);
    for (Path disk : disks.all()) {
      Path folder = folder(disk, application);
      BlockingThreads.attempt("remove " + folder, () -> files.removeAllIn(folder));
    }
    logs.applicationFinished(application);
  }

  /** One of those that the application's containers find in {@code LOCAL_DIRS}. */
  public static Path sharedFolder(Path disk, ApplicationId application) {
    return folder(disk, application).resolve(SHARED);
  }

  /** Holds a folder for each application. */
  public static Path applicationsFolder(Path disk) {
    return disk.resolve(APPLICATIONS);
  }

  private static Path folder(Path disk, ApplicationId application) {
    return applicationsFolder(disk).resolve(application.toString());
  }

  private record SharedFolders(ApplicationId id, DiskSet disks) implements LocalApplication {
    @Override
    public FileChannel open(String relativePath) throws IOException {
      IOException failure = new NoSuchFileException(relativePath);
      for (Path disk : disks.all()) {
        try {
          return OwnedFiles.openToRead(sharedFolder(disk, id), Path.of(relativePath));
        } catch (IOException e) {
          failure = e instanceof NoSuchFileException ? failure : e;
        }
      }
      throw failure;
    }
  }
}
