package io.weft.nm.files;

import com.google.common.io.MoreFiles;
import com.google.protobuf.ByteString;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.config.Settings;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.ids.ApplicationId;
import io.weft.common.images.ImageReference;
import io.weft.common.images.RegistryLogins;
import io.weft.common.security.PrivateFiles;
import io.weft.common.text.UrlTokens;
import io.weft.nm.files.FetchedTree.Limits;
import io.weft.nm.images.ImageFetcher;
import io.weft.nm.images.OciBundle;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Folders;
import io.weft.nm.system.SystemPrograms;
import io.weft.proto.DelegationToken;
import io.weft.proto.FileTask;
import io.weft.proto.FileTaskResult;
import io.weft.proto.Image;
import io.weft.proto.ImageSource;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.hadoop.security.Credentials;

/** Carries out file tasks with the rights of this process. */
final class FileTaskRunner {
  private static final int MAX_LISTED_FILES = 10_000;
  private static final Duration FORCED_REMOVAL_LIMIT = Duration.ofMinutes(10);

  private final Settings settings;
  private final StorageClients plainStores;
  private final Limits limits;

  FileTaskRunner(Settings settings) {
    this.settings = settings;
    this.plainStores = new StorageClients(settings);
    this.limits = Limits.from(settings);
  }

  FileTaskResult perform(FileTask task) {
    return task.getTokensCount() == 0 || task.hasUpdateTokenFile()
        ? perform(task, plainStores)
        : plainStores.withTokens(
            task.getUser(), task.getTokensList(), stores -> perform(task, stores));
  }

  FileTaskResult performThrough(StorageClient relay, FileTask task) {
    return perform(task, plainStores.through(relay));
  }

  private FileTaskResult perform(FileTask task, StorageClients stores) {
    FileTaskResult.Builder result = FileTaskResult.newBuilder().setId(task.getId());
    String user = task.getUser();
    LogArchives archives = new LogArchives(settings, stores, user);

    try {
      switch (task.getKindCase()) {
        case FETCH -> result.setSizeBytes(fetch(task.getFetch(), stores, user));
        case RESOLVE_IMAGE ->
            result.addNames(ImageFetcher.resolve(withLogin(task.getResolveImage(), stores, user)));
        case WRITE_BUNDLE -> OciBundle.write(task.getWriteBundle());
        case FURNISH -> furnish(task.getFurnish());
        case EMPTY -> empty(Path.of(task.getEmpty()));
        case MEASURE -> result.setSizeBytes(measure(Path.of(task.getMeasure())));
        case ARCHIVE_LOGS ->
            result.setSizeBytes(archives.write(task.getArchiveLogs(), task.getFolderReader()));
        case LIST_ARCHIVED_LOGS -> result.addAllLogs(archives.list(task.getListArchivedLogs()));
        case ROLL_LOGS -> RolledLogFiles.roll(task.getRollLogs());
        case READ_ARCHIVE -> result.setData(archives.read(task.getReadArchive()));
        case EXPIRE_ARCHIVED_LOGS -> archives.expire(task.getExpireArchivedLogs());
        case DISCARD_STAGING ->
            discardStaging(task.getDiscardStaging(), stores, user, task.getFolderReader());
        case EXPIRE_HISTORY -> expireHistory(task.getExpireHistory(), stores, user);
        case LIST_USERS -> result.addAllNames(listUsers(task.getListUsers()));
        case PROBE -> result.setWritable(Files.isWritable(Path.of(task.getProbe())));
        case LIST_FILES ->
            result.addAllNames(fileNames(URI.create(task.getListFiles()), stores, user));
        case SHARE_HISTORY ->
            shareHistory(task.getShareHistory(), stores, user, task.getFolderReader());
        case UPDATE_TOKEN_FILE ->
            updateTokenFile(Path.of(task.getUpdateTokenFile()), task.getTokensList());
        case KIND_NOT_SET -> throw new IOException("the task is from another version of weft");
      }
    } catch (IOException | RuntimeException | Error e) {
      result.setFailure(UrlTokens.hide(FailureMessages.describe(e)));
    }
    return result.build();
  }

  private long fetch(FileTask.Fetch task, StorageClients stores, String user) throws IOException {
    return task.hasImage()
        ? ImageFetcher.fetch(
            withLogin(task.getImage(), stores, user), Path.of(task.getTarget()), limits::check)
        : ResourceFetcher.fetch(task, stores, user, limits);
  }

  private static ImageSource withLogin(ImageSource source, StorageClients stores, String user)
      throws IOException {
    Image image = source.getImage();
    if (image.getLoginsUri().isEmpty()) {
      return source;
    }
    URI uri = ResourceFetcher.parse(image.getLoginsUri());
    try (InputStream logins = stores.of(uri, user).open(uri, 0)) {
      Optional<String> login =
          RegistryLogins.find(logins, ImageReference.parse(image.getReference()));
      return source.toBuilder().setImage(image.toBuilder().setLogin(login.orElse(""))).build();
    }
  }

  private static List<String> fileNames(URI folder, StorageClients stores, String user)
      throws IOException {
    return stores.of(folder, user).list(folder).stream()
        .filter(entry -> !entry.isFolder())
        .map(StorageClient.Entry::name)
        .limit(MAX_LISTED_FILES)
        .toList();
  }

  private List<String> listUsers(String clusterDir) throws IOException {
    URI users = ClusterDirectory.of(clusterDir).users().toUri();
    return plainStores.ofNode(users).list(users).stream()
        .filter(StorageClient.Entry::isFolder)
        .map(StorageClient.Entry::name)
        .sorted()
        .toList();
  }

  private static void discardStaging(
      FileTask.DiscardStaging task, StorageClients stores, String user, String reader)
      throws IOException {
    ClusterDirectory cluster = ClusterDirectory.of(task.getClusterDir());
    URI users = cluster.users().toUri();
    StorageClient store = stores.of(users, user);
    // On a mount that is away, every folder would seem to be gone.
    store.describe(users);
    for (var folder : cluster.stagingFolders(user, ApplicationId.from(task.getApplication()))) {
      store.deleteTree(folder.toUri());
    }
    // The last use of the user's tokens, and the first if the application has never started.
    new FolderSharing(store, cluster, user, reader)
        .shareHistory(ApplicationId.from(task.getApplication()));
  }

  /** A job that has a staging folder has yet to end, however long it has waited or been quiet. */
  private static void expireHistory(FileTask.ExpireHistory task, StorageClients stores, String user)
      throws IOException {
    ClusterDirectory cluster = ClusterDirectory.of(task.getClusterDir());
    StorageClient store = stores.of(cluster.root().toUri(), user);
    List<StorageClient.Entry> histories = store.list(cluster.history(user).toUri());
    Set<String> unfinished =
        store.list(cluster.staging(user).toUri()).stream()
            .map(StorageClient.Entry::name)
            .collect(Collectors.toSet());
    for (StorageClient.Entry job : histories) {
      if (job.name().startsWith(ClusterDirectory.JOB_PREFIX)
          && !unfinished.contains(job.name())
          && store.isFolderOlderThan(job, task.getBeforeMs())) {
        store.deleteTree(job.uri());
      }
    }
  }

  private static void shareHistory(
      FileTask.ShareHistory task, StorageClients stores, String user, String reader)
      throws IOException {
    ClusterDirectory cluster = ClusterDirectory.of(task.getClusterDir());
    new FolderSharing(stores.of(cluster.root().toUri(), user), cluster, user, reader)
        .shareHistory(ApplicationId.from(task.getApplication()));
  }

  /** A reader sees the old file or the new one. A container may have removed it, or be gone. */
  private static void updateTokenFile(Path file, List<DelegationToken> tokens) throws IOException {
    if (Files.exists(file)) {
      Credentials credentials =
          CredentialsFormat.read(ByteString.copyFrom(Files.readAllBytes(file)));
      DelegationTokens.putAll(tokens, credentials);
      Path draft = Files.createTempFile(Folders.parent(file), ".tokens", null);
      Files.write(draft, CredentialsFormat.write(credentials).toByteArray());
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }

  private static void furnish(FileTask.Furnish task) throws IOException {
    Path work = Files.createDirectory(Path.of(task.getWorkFolder()));
    Files.createDirectory(work.resolve("tmp"));
    for (Map.Entry<String, String> link : task.getLinksMap().entrySet()) {
      Path name = work.resolve(link.getKey());
      Files.createDirectories(name.getParent());
      Files.createSymbolicLink(name, Path.of(link.getValue()));
    }
    Path secrets = PrivateFiles.createFolders(Path.of(task.getSecretsFolder()));
    for (Map.Entry<String, ByteString> secret : task.getSecretsMap().entrySet()) {
      Path file = Files.write(secrets.resolve(secret.getKey()), secret.getValue().toByteArray());
      Folders.setMode(file, "rw-------");
    }
  }

  private static void empty(Path folder) throws IOException {
    try {
      MoreFiles.deleteDirectoryContents(folder);
    } catch (IOException | StackOverflowError awkward) {
      // Containers leave read-only folders, and trees too deep to walk by recursion.
      String script = "chmod -R u+rwX -- \"$0\"; find \"$0\" -mindepth 1 -delete";
      SystemPrograms.Result forced =
          SystemPrograms.run(List.of("sh", "-c", script, folder.toString()), FORCED_REMOVAL_LIMIT);
      if (forced.exitCode() != 0) {
        throw new IOException(forced.output().lines().findFirst().orElse("find failed"), awkward);
      }
    }
  }

  private static long measure(Path folder) throws IOException {
    AtomicLong bytes = new AtomicLong();
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            bytes.addAndGet(attributes.size());
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException vanished) {
            return FileVisitResult.CONTINUE;
          }
        });
    return bytes.get();
  }
}
