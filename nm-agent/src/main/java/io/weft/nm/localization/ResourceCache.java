package io.weft.nm.localization;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.logging.PlainText;
import io.weft.common.resources.Sizes;
import io.weft.nm.accounts.Account;
import io.weft.nm.accounts.Accounts;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.files.UserFiles;
import io.weft.nm.health.Disks;
import io.weft.nm.system.Failures;
import io.weft.nm.system.Folders;
import io.weft.nm.system.Workers;
import io.weft.proto.FileTask;
import io.weft.proto.LocalResource;
import io.weft.proto.LocalResource.Visibility;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Fetches each resource once for all who may share it. Every method blocks. */
final class ResourceCache {
  static final String FOLDER = "cache";

  /**
   * Who shares a copy.
   *
   * @param name the application or the user; empty for everyone
   * @param fetcher the account with whose rights it is fetched
   */
  private record Scope(Visibility visibility, String name, Account fetcher) {}

  private record Key(
      Scope scope, String uri, LocalResource.Type type, String pattern, long modifiedAtMs) {}

  private static final class Copy {
    final CompletableFuture<Path> content = new CompletableFuture<>();
    final Set<ContainerId> holders = new HashSet<>();
    final Key key;
    final Path disk;
    final Path folder;
    long sizeBytes;

    Copy(Key key, Path disk, long number) {
      this.key = key;
      this.disk = disk;
      this.folder = disk.resolve(FOLDER).resolve(Long.toString(number));
    }
  }

  /** Least recently used first. A copy that has gone bad stays here until nobody holds it. */
  private final Set<Copy> copies = new LinkedHashSet<>();

  private final Map<Key, Copy> current = new HashMap<>();
  private final long targetBytes;
  private final Disks disks;
  private final Accounts accounts;
  private final UserFiles files;
  private long made;

  ResourceCache(long targetMb, Disks disks, Accounts accounts, UserFiles files) {
    this.targetBytes = targetMb * Sizes.MEBIBYTE;
    this.disks = disks;
    this.accounts = accounts;
    this.files = files;
  }

  /** The copy stays until the container is released. */
  Path acquire(LocalResource resource, ContainerPlan plan, Account account) throws IOException {
    // Without a time, there is no telling whether an older copy is still good.
    Visibility visibility =
        resource.getModifiedAtMs() == 0 ? Visibility.APPLICATION : resource.getVisibility();
    try {
      Optional<Path> shared =
          visibility == Visibility.PUBLIC
              ? acquirePublic(resource, plan, account)
              : Optional.empty();
      if (shared.isPresent()) {
        return shared.get();
      }
      Scope scope =
          visibility == Visibility.APPLICATION
              ? new Scope(visibility, plan.id().application().toString(), account)
              : new Scope(Visibility.PRIVATE, plan.user(), account);
      return acquire(resource, scope, plan.id(), plan.user());
    } catch (IOException e) {
      throw new IOException(
          "Cannot fetch %s: %s."
              .formatted(PlainText.oneLine(resource.getUri()), Failures.reason(e)),
          e);
    }
  }

  void release(ContainerId container) {
    synchronized (this) {
      copies.forEach(copy -> copy.holders.remove(container));
    }
    evict();
  }

  void applicationFinished(ApplicationId application) {
    synchronized (this) {
      current
          .keySet()
          .removeIf(
              key ->
                  key.scope().visibility() == Visibility.APPLICATION
                      && key.scope().name().equals(application.toString()));
    }
    evict();
  }

  /**
   * No user may write a copy that others will run, and none may get at more than they could
   * themselves. So it is fetched as nobody, and is not public if that fails.
   */
  private Optional<Path> acquirePublic(LocalResource resource, ContainerPlan plan, Account account)
      throws IOException {
    if (account.isOwn()) {
      Scope scope = new Scope(Visibility.PUBLIC, "", account);
      return Optional.of(acquire(resource, scope, plan.id(), plan.user()));
    }
    Optional<Account> nobody = accounts.nobody();
    if (nobody.isEmpty()) {
      return Optional.empty();
    }
    try {
      Scope scope = new Scope(Visibility.PUBLIC, "", nobody.get());
      return Optional.of(acquire(resource, scope, plan.id(), nobody.get().name()));
    } catch (IOException notForEveryone) {
      return Optional.empty();
    }
  }

  private Path acquire(LocalResource resource, Scope scope, ContainerId holder, String user)
      throws IOException {
    Key key =
        new Key(
            scope,
            resource.getUri(),
            resource.getType(),
            resource.getPattern(),
            resource.getModifiedAtMs());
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
      fetch(copy, resource, user);
    }
    try {
      return copy.content.join();
    } catch (CompletionException e) {
      throw new IOException(Failures.describe(e), e);
    }
  }

  private boolean hasGoneBad(Copy copy) throws IOException {
    return !disks.usable().contains(copy.disk)
        || (copy.content.isDone() && !Files.exists(copy.content.join(), LinkOption.NOFOLLOW_LINKS));
  }

  private void fetch(Copy copy, LocalResource resource, String user) {
    Scope scope = copy.key.scope();
    try {
      Path target = files.lend(copy.folder, scope.fetcher()).resolve(fileName(resource));
      if (scope.visibility() == Visibility.PUBLIC && !scope.fetcher().isOwn()) {
        Folders.setMode(copy.folder, "rwxr-xr-x");
      }
      FileTask.Fetch.Builder fetch =
          FileTask.Fetch.newBuilder().setResource(resource).setTarget(target.toString());
      long sizeBytes =
          files
              .perform(scope.fetcher(), FileTask.newBuilder().setUser(user).setFetch(fetch))
              .getSizeBytes();
      synchronized (this) {
        copy.sizeBytes = Math.max(0, sizeBytes);
      }
      copy.content.complete(target);
    } catch (IOException | RuntimeException e) {
      synchronized (this) {
        current.remove(copy.key, copy);
      }
      copy.content.completeExceptionally(e);
    }
  }

  /** Some programs go by the extension of the file behind a link. */
  private static String fileName(LocalResource resource) {
    String name = resource.getUri().substring(resource.getUri().lastIndexOf('/') + 1);
    return name.matches("\\w[\\w.+-]{0,200}") ? name : "resource";
  }

  private void evict() {
    for (Copy copy : takeSurplus()) {
      Workers.attempt("remove " + copy.folder, () -> files.reclaim(copy.folder));
    }
  }

  private synchronized List<Copy> takeSurplus() {
    long excessBytes = copies.stream().mapToLong(copy -> copy.sizeBytes).sum() - targetBytes;
    List<Copy> surplus = new ArrayList<>();
    for (Copy copy : copies) {
      boolean wanted = current.get(copy.key) == copy;
      boolean evictable =
          excessBytes > 0 && copy.key.scope().visibility() != Visibility.APPLICATION;
      if (copy.holders.isEmpty() && (!wanted || evictable)) {
        surplus.add(copy);
        current.remove(copy.key, copy);
        excessBytes -= copy.sizeBytes;
      }
    }
    surplus.forEach(copies::remove);
    return surplus;
  }
}
