package io.weft.nm.images;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.weft.nm.system.Folders;
import io.weft.proto.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Puts together one container's root. The image is shared, so mount points cannot be made in it.
 * Instead its parts are mounted into an empty folder, around the container's other mounts.
 */
final class RootFolder {
  private static final Path TOP = Path.of("/");
  private static final int MAX_LINKS_FOLLOWED = 40;
  private static final int MAX_PARTS = 20_000;

  private final Path image;
  private final Path root;

  /** By where they end up. A folder sorts before all that is in it. */
  private final Map<Path, Mount> mounts = new TreeMap<>();

  private final Map<Path, Path> links = new HashMap<>();
  private int parts;

  RootFolder(Path image, Path root) {
    this.image = image;
    this.root = root;
  }

  /** It replaces whatever else is at its target. */
  void mount(Mount mount) throws IOException {
    Path target = locate(Path.of(mount.getTarget()));
    mounts.put(target, mount.toBuilder().setTarget(target.toString()).build());
  }

  void link(Path link, Path target) throws IOException {
    links.put(locate(link), target);
  }

  /** Makes the folder, and returns all the mounts in the order in which to make them. */
  List<Mount> build() throws IOException {
    links.keySet().removeIf(this::isCovered);
    Set<Path> opened = new HashSet<>();
    for (Path taken : Iterables.concat(mounts.keySet(), links.keySet())) {
      for (Path above = taken.getParent(); above != null; above = above.getParent()) {
        opened.add(above);
      }
    }
    fill(TOP, opened);
    for (Map.Entry<Path, Path> link : links.entrySet()) {
      Path file = inside(root, link.getKey());
      Files.createDirectories(Folders.parent(file));
      Files.createSymbolicLink(file, link.getValue());
    }
    return List.copyOf(mounts.values());
  }

  /** Follows the image's links on the way to a path, as the kernel would inside the container. */
  private Path locate(Path path) throws IOException {
    Deque<Path> left = new ArrayDeque<>();
    path.normalize().forEach(left::add);
    Path reached = TOP;
    int followed = 0;
    while (!left.isEmpty()) {
      Path next = reached.resolve(left.remove()).normalize();
      if (left.isEmpty() || isCovered(next) || !Files.isSymbolicLink(inside(image, next))) {
        reached = next;
      } else if (++followed > MAX_LINKS_FOLLOWED) {
        throw new IOException("its links on the way to " + path + " form a loop");
      } else {
        Path target = Files.readSymbolicLink(inside(image, next));
        ImmutableList.copyOf(target).reverse().forEach(left::addFirst);
        reached = target.isAbsolute() ? TOP : reached;
      }
    }
    return reached;
  }

  private boolean isCovered(Path path) {
    return Stream.iterate(path, Objects::nonNull, Path::getParent)
        .anyMatch(above -> mounts.containsKey(above) || OciConfig.KERNEL_FOLDERS.contains(above));
  }

  /** Only folders with something else in them are entered. The rest are mounted whole. */
  private void fill(Path folder, Set<Path> opened) throws IOException {
    Files.createDirectory(inside(root, folder));
    for (Path entry : Folders.children(inside(image, folder))) {
      Path path = folder.resolve(entry.getFileName());
      if (++parts > MAX_PARTS) {
        throw new IOException("it has more than " + MAX_PARTS + " files beside its mount points");
      }
      boolean isFolder = Files.isDirectory(entry, NOFOLLOW_LINKS);
      if (isCovered(path) || links.containsKey(path) || (opened.contains(path) && !isFolder)) {
        continue;
      }
      if (opened.contains(path)) {
        fill(path, opened);
      } else if (Files.isSymbolicLink(entry)) {
        Files.createSymbolicLink(inside(root, path), Files.readSymbolicLink(entry));
      } else if (isFolder || Files.isRegularFile(entry)) {
        mounts.put(
            path,
            Mount.newBuilder().setSource(entry.toString()).setTarget(path.toString()).build());
      }
    }
  }

  private static Path inside(Path folder, Path path) {
    return folder.resolve(TOP.relativize(path));
  }
}
