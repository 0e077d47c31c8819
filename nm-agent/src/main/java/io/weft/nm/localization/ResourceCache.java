package io.weft.nm.localization;

import com.google.common.primitives.Longs;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Sizes;
import io.weft.common.text.PlainText;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.files.FileKeys;
import io.weft.nm.files.UserFiles;
import io.weft.nm.health.DiskSet;
import io.weft.nm.state.RecordFolder;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.proto.CacheHoldsRecord;
import io.weft.proto.CachedCopyRecord;
import io.weft.proto.DelegationToken;
import io.weft.proto.FileTask;
import io.weft.proto.FileTaskResult;
import io.weft.proto.Image;
import io.weft.proto.ImageSource;
import io.weft.proto.LocalResource;
import io.weft.proto.LocalResource.Visibility;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Fetches each resource once for all who may share it. It records each whole copy, and who holds
 * it, so that a restarted node can go on using them. Every method blocks.
 */
final class ResourceCache {
  static final String FOLDER = "cache";

  /** One fetched resource, in the folder {@code cache/N} of a disk. The cache's lock guards it. */
  private static final class Copy {
    private final CompletableFuture<Path> content = new CompletableFuture<>();
    private final Set<ContainerId> holders = new HashSet<>();
    private final CachedCopyRecord.Key key;
    private final Path disk;
    private final long number;
    private long sizeBytes;

    Copy(CachedCopyRecord.Key key, Path disk, long number) {
      this.key = key;
      this.disk = disk;
      this.number = number;
    }

    Path folder() {
      return disk.resolve(FOLDER).resolve(Long.toString(number));
    }

    /** What it counts as against the cache's size, which so bounds the number of copies too. */
    long chargedBytes() {
      return Math.max(sizeBytes, Sizes.MEBIBYTE);
    }

    /** Such a copy is never evicted, and goes when the application finishes. */
    boolean isAnApplications() {
      return key.getResource().getVisibility() == Visibility.APPLICATION;
    }
  }

  /**
   * Who shares a copy.
   *
   * @param name the application or the user; empty for everyone
   * @param fetcher the account with whose rights it is fetched
   * @param tokens what a secured file system is shown
   * @param image where to find the resource, if it is one
   */
  private record Scope(
      Visibility visibility,
      String name,
      UnixAccount fetcher,
      List<DelegationToken> tokens,
      Optional<ImageSource> image) {
    Scope(Visibility visibility, String name, UnixAccount fetcher, List<DelegationToken> tokens) {
      this(visibility, name, fetcher, tokens, Optional.empty());
    }

    CachedCopyRecord.Key keyOf(LocalResource resource) {
      return CachedCopyRecord.Key.newBuilder()
          .setResource(
              resource.toBuilder().setVisibility(visibility).clearLinkName().clearSizeBytes())
          .setScope(name)
          .setFetcherUid(fetcher.uid())
          .build();
    }
  }

  /** Least recently used first. A copy that has gone bad stays here until nobody holds it. */
  private final Set<Copy> copies = new LinkedHashSet<>();

  private final Map<CachedCopyRecord.Key, Copy> current = new HashMap<>();
  private final long targetBytes;
  private final Duration stallTimeout;
  private final DiskSet disks;
  private final RecordFolder<CachedCopyRecord> copyRecords;
  private final RecordFolder<CacheHoldsRecord> holdRecords;

  private final UserFiles files;
  private final BlockingThreads workers;
  private long made;

  ResourceCache(
      Settings settings, DiskSet disks, StateFolder state, UserFiles files, BlockingThreads workers)
      throws IOException {
    this.targetBytes = settings.get(FileKeys.CACHE_MB) * Sizes.MEBIBYTE;
    this.stallTimeout = settings.get(FileKeys.STALL_TIMEOUT);
    this.disks = disks;
    this.copyRecords = state.records("cache", CachedCopyRecord.parser());
    this.holdRecords = state.records("cache-holds", CacheHoldsRecord.parser());

    this.files = files;
    this.workers = workers;
  }

  /** Takes over the copies of an earlier run of the node, given what still runs. */
  void inherit(Set<ContainerId> containers, Set<ApplicationId> applications) throws IOException {
    Set<String> names = applications.stream().map(Object::toString).collect(Collectors.toSet());
    synchronized (this) {
      Map<Long, Copy> found = findCopies();
      restoreHolds(found, containers);
      for (Copy copy : found.values()) {
        copies.add(copy);
        made = copy.number;
        if (copy.content.isDone()
            && (!copy.isAnApplications() || names.contains(copy.key.getScope()))) {
          current.put(copy.key, copy);
        }
      }
    }
    evict();
  }

  /**
   * Every copy on the disks, oldest first. One without content was cut short, or may have been by a
   * power cut.
   */
  private Map<Long, Copy> findCopies() throws IOException {
    Map<String, CachedCopyRecord> records = copyRecords.readAll(CachedCopyRecord::hasKey);
    Map<Long, Copy> found = new TreeMap<>();
    for (Path disk : disks.all()) {
      for (Path folder : Folders.children(disk.resolve(FOLDER))) {
        String name = folder.getFileName().toString();
        Long number = Longs.tryParse(name);
        if (number != null) {
          found.put(number, restore(records.remove(name), disk, number));
        }
      }
    }
    for (String vanished : records.keySet()) {
      copyRecords.delete(vanished);
    }
    return found;
  }

  private static Copy restore(@Nullable CachedCopyRecord record, Path disk, long number) {
    if (record == null
        || !record.getBoot().equals(KernelFiles.BOOT_ID)
        || !Path.of(record.getContent()).startsWith(disk)) {
      return new Copy(CachedCopyRecord.Key.getDefaultInstance(), disk, number);
    }
    Copy copy = new Copy(record.getKey(), disk, number);
    copy.sizeBytes = record.getSizeBytes();
    copy.content.complete(Path.of(record.getContent()));
    return copy;
  }

  private void restoreHolds(Map<Long, Copy> found, Set<ContainerId> running) throws IOException {
    for (Map.Entry<String, CacheHoldsRecord> held : holdRecords.readAll(any -> true).entrySet()) {
      ContainerId holder = ContainerId.parse(held.getKey());
      if (running.contains(holder)) {
        held.getValue().getCopiesList().stream()
            .flatMap(number -> Stream.ofNullable(found.get(number)))
            .forEach(copy -> copy.holders.add(holder));
      } else {
        holdRecords.delete(holder);
      }
    }
  }

  /** The copy stays until the container is released. */
  Path acquire(
      LocalResource resource, ContainerPlan plan, UnixAccount account, List<DelegationToken> tokens)
      throws IOException {
    // Without a time, there is no telling whether an older copy is still good.
    Visibility visibility =
        resource.getModifiedAtMs() == 0 ? Visibility.APPLICATION : resource.getVisibility();
    try {
      // A secured file system shows nothing to a caller without a token.
      boolean isOpen = tokens.isEmpty() || resource.getUri().startsWith("file:");
      Optional<Path> shared =
          visibility == Visibility.PUBLIC && isOpen
              ? acquirePublic(resource, plan, account)
              : Optional.empty();
      if (shared.isPresent()) {
        return shared.get();
      }
      Scope scope =
          visibility == Visibility.APPLICATION
              ? new Scope(visibility, plan.id().application().toString(), account, tokens)
              : new Scope(Visibility.PRIVATE, plan.user(), account, tokens);
      return acquire(resource, scope, plan.id(), plan.user());
    } catch (IOException e) {
      throw new IOException(
          "Cannot fetch %s: %s."
              .formatted(PlainText.oneLine(resource.getUri()), FailureMessages.reason(e)),
          e);
    }
  }

  /**
   * An image is public if it can be fetched by nobody in particular, with no login. Otherwise it is
   * its user's.
   *
   * @param source names a digest
   */
  Path acquireImage(
      ImageSource source, ContainerPlan plan, UnixAccount account, List<DelegationToken> tokens)
      throws IOException {
    String reference = source.getImage().getReference();
    LocalResource resource = LocalResource.newBuilder().setUri("image:" + reference).build();
    Scope own = new Scope(Visibility.PRIVATE, plan.user(), account, tokens, Optional.of(source));
    Optional<UnixAccount> anyone =
        UnixAccount.OWN.isRoot() ? files.accounts().nobody() : Optional.of(account);
    if (anyone.isPresent() && !has(own.keyOf(resource))) {
      ImageSource open =
          source.toBuilder().setImage(Image.newBuilder().setReference(reference)).build();
      Scope all = new Scope(Visibility.PUBLIC, "", anyone.get(), List.of(), Optional.of(open));
      try {
        return acquire(resource, all, plan.id(), anyone.get().name());
      } catch (IOException notForEveryone) {
        dropFailedCopies(plan.id());
      }
    }
    return acquire(resource, own, plan.id(), plan.user());
  }

  private synchronized boolean has(CachedCopyRecord.Key key) {
    return current.containsKey(key);
  }

  /** Half an image is too large to keep for as long as the container runs. */
  private void dropFailedCopies(ContainerId holder) {
    synchronized (this) {
      copies.stream()
          .filter(copy -> copy.content.isCompletedExceptionally())
          .forEach(copy -> copy.holders.remove(holder));
    }
    evict();
  }

  /** Keeps the copies that the container has acquired from a restarted node's evictions too. */
  void recordHolds(ContainerId container) throws IOException {
    List<Long> numbers;
    synchronized (this) {
      numbers =
          copies.stream()
              .filter(copy -> copy.holders.contains(container))
              .map(copy -> copy.number)
              .toList();
    }
    if (!numbers.isEmpty()) {
      holdRecords.write(container, CacheHoldsRecord.newBuilder().addAllCopies(numbers).build());
    }
  }

  void release(ContainerId container) {
    synchronized (this) {
      copies.forEach(copy -> copy.holders.remove(container));
    }
    BlockingThreads.attempt(
        "forget what " + container + " held", () -> holdRecords.delete(container));
    evict();
  }

  void applicationFinished(ApplicationId application) {
    synchronized (this) {
      current
          .values()
          .removeIf(
              copy ->
                  copy.isAnApplications() && copy.key.getScope().equals(application.toString()));
    }
    evict();
  }

  /**
   * No user may write a copy that others will run, and none may get at more than they could
   * themselves. So it is fetched as nobody, and is not public if that fails.
   */
  private Optional<Path> acquirePublic(
      LocalResource resource, ContainerPlan plan, UnixAccount account) throws IOException {
    if (account.isOwn()) {
      Scope scope = new Scope(Visibility.PUBLIC, "", account, List.of());
      return Optional.of(acquire(resource, scope, plan.id(), plan.user()));
    }
    Optional<UnixAccount> nobody = files.accounts().nobody();
    if (nobody.isEmpty()) {
      return Optional.empty();
    }
    try {
      Scope scope = new Scope(Visibility.PUBLIC, "", nobody.get(), List.of());
      return Optional.of(acquire(resource, scope, plan.id(), nobody.get().name()));
    } catch (IOException notForEveryone) {
      return Optional.empty();
    }
  }

  private Path acquire(LocalResource resource, Scope scope, ContainerId holder, String user)
      throws IOException {
    CachedCopyRecord.Key key = scope.keyOf(resource);
    Copy copy;
    boolean first;
    synchronized (this) {
      Copy known = current.get(key);
      first = known == null || hasGoneBad(known);
      copy = known == null || first ? new Copy(key, disks.next(), ++made) : known;
      current.put(key, copy);
      copies.remove(copy);
      copies.add(copy);
      copy.holders.add(holder);
    }
    if (first) {
      fetch(copy, resource, scope, user);
    }
    try {
      return copy.content.join();
    } catch (CompletionException e) {
      throw new IOException(FailureMessages.describe(e), e);
    }
  }

  private boolean hasGoneBad(Copy copy) throws IOException {
    return !disks.usable().contains(copy.disk)
        || (copy.content.isDone() && !Files.exists(copy.content.join(), LinkOption.NOFOLLOW_LINKS));
  }

  private void fetch(Copy copy, LocalResource resource, Scope scope, String user) {
    try {
      Path target = files.createFor(copy.folder(), scope.fetcher()).resolve(fileName(resource));
      if (scope.visibility() == Visibility.PUBLIC && !scope.fetcher().isOwn()) {
        Folders.setMode(copy.folder(), "rwxr-xr-x");
      }
      FileTask.Fetch.Builder fetch =
          FileTask.Fetch.newBuilder().setResource(resource).setTarget(target.toString());
      scope.image().ifPresent(fetch::setImage);
      FileTask.Builder task =
          FileTask.newBuilder().setUser(user).addAllTokens(scope.tokens()).setFetch(fetch);
      // The fetch of an image watches its own programs, and ends them if they stall.
      FileTaskResult result =
          fetch.hasImage()
              ? files.perform(scope.fetcher(), task)
              : performUnlessStalled(task, copy, scope.fetcher());
      long sizeBytes = result.getSizeBytes();
      synchronized (this) {
        copy.sizeBytes = Math.max(0, sizeBytes);
      }
      copyRecords.write(
          copy.number,
          CachedCopyRecord.newBuilder()
              .setKey(copy.key)
              .setContent(target.toString())
              .setSizeBytes(Math.max(0, sizeBytes))
              .setBoot(KernelFiles.BOOT_ID)
              .build());
      copy.content.complete(target);
    } catch (IOException | RuntimeException e) {
      synchronized (this) {
        current.remove(copy.key, copy);
      }
      copy.content.completeExceptionally(e);
    }
  }

  /** A fetch may take any time, as long as its copy grows. */
  private FileTaskResult performUnlessStalled(
      FileTask.Builder fetch, Copy copy, UnixAccount fetcher) throws IOException {
    CompletableFuture<FileTaskResult> result = workers.supply(() -> files.perform(fetcher, fetch));
    FileTask.Builder measure = FileTask.newBuilder().setMeasure(copy.folder().toString());
    long seenBytes = 0;
    while (true) {
      try {
        return result.get(stallTimeout.toMillis(), TimeUnit.MILLISECONDS);
      } catch (ExecutionException e) {
        throw new IOException(FailureMessages.describe(Objects.requireNonNull(e.getCause())), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the node is shutting down");
      } catch (TimeoutException slow) {
        long bytes = files.perform(fetcher, measure).getSizeBytes();
        if (bytes == seenBytes) {
          throw new IOException(
              "its file system sent nothing for %d ms (%s)"
                  .formatted(stallTimeout.toMillis(), FileKeys.STALL_TIMEOUT.name()));
        }
        seenBytes = bytes;
      }
    }
  }

  /** Some programs go by the extension of the file behind a link. */
  private static String fileName(LocalResource resource) {
    String name = resource.getUri().substring(resource.getUri().lastIndexOf('/') + 1);
    return name.matches("\\w[\\w.+-]{0,200}") ? name : "resource";
  }

  /**
   * Each owner's copies go on a thread of their own, so that one's stalled helper delays no other.
   */
  private void evict() {
    takeSurplus().stream()
        .collect(Collectors.groupingBy(copy -> copy.key.getFetcherUid()))
        .values()
        .forEach(surplus -> workers.execute(() -> surplus.forEach(this::remove)));
  }

  private void remove(Copy copy) {
    try {
      // Before its files go, so that half a copy never passes for a whole one.
      copyRecords.delete(copy.number);
      files.remove(copy.folder());
    } catch (IOException e) {
      LoggerFactory.getLogger(ResourceCache.class)
          .warn("Could not remove {} for now: {}", copy.folder(), FailureMessages.describe(e));
      synchronized (this) {
        // It still takes room, and the next eviction tries again.
        copies.add(copy);
      }
    }
  }

  private synchronized List<Copy> takeSurplus() {
    long excessBytes = copies.stream().mapToLong(Copy::chargedBytes).sum() - targetBytes;
    List<Copy> surplus = new ArrayList<>();
    for (Copy copy : copies) {
      boolean wanted = current.get(copy.key) == copy;
      boolean evictable = excessBytes > 0 && !copy.isAnApplications();
      if (copy.holders.isEmpty() && (!wanted || evictable)) {
        surplus.add(copy);
        current.remove(copy.key, copy);
        excessBytes -= copy.chargedBytes();
      }
    }
    surplus.forEach(copies::remove);
    return surplus;
  }
}
