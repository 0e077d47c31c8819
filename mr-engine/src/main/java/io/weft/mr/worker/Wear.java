package io.weft.mr.worker;

import io.weft.common.resources.Sizes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.ref.WeakReference;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What tasks leave in a JVM that cannot be taken out again, and when that becomes too much. */
final class Wear {
  private static final long MAX_METASPACE_GROWTH_BYTES = 48 * Sizes.MEBIBYTE;

  /** The codecs' own, and the system's, which the JDK loads when it first needs them. */
  private static final Pattern SHARED_LIBRARY =
      Pattern.compile("libsnappyjava|liblz4-java|libhadoop|^(/usr)?/lib.*(\\.so\\.\\d|/gconv/)");

  private final List<MemoryPoolMXBean> metaspace =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getName().equals("Metaspace"))
          .toList();
  private final Deque<WeakReference<ClassLoader>> loaders = new ArrayDeque<>();
  private final Set<String> libraries = new HashSet<>();
  private long metaspaceLimitBytes = -1;

  /** Takes note of the classes of the attempt that is about to start. */
  URLClassLoader watch(URLClassLoader classes) throws IOException {
    if (loaders.isEmpty()) {
      libraries.addAll(nativeLibraries());
    }
    loaders.addLast(new WeakReference<>(classes));
    return classes;
  }

  /** The reason to retire, if there is one. */
  Optional<String> afterAttempt() throws IOException {
    for (String library : nativeLibraries()) {
      if (libraries.add(library) && belongsToJob(library)) {
        // The JVM lets only one class loader have it.
        return Optional.of("a task loaded the native library " + library);
      }
    }
    if (metaspaceLimitBytes < 0) {
      metaspaceLimitBytes = metaspaceBytes() + MAX_METASPACE_GROWTH_BYTES;
    }
    if (!isCrowded()) {
      return Optional.empty();
    }
    System.gc();
    loaders.removeIf(loader -> loader.refersTo(null));
    // The last attempt's classes are still in our hands. Any others are pinned.
    return isCrowded()
        ? Optional.of("the classes or static data of earlier tasks cannot be freed")
        : Optional.empty();
  }

  private boolean isCrowded() {
    Runtime jvm = Runtime.getRuntime();
    return loaders.size() > 1
        && (metaspaceBytes() > metaspaceLimitBytes
            || jvm.totalMemory() - jvm.freeMemory() > jvm.maxMemory() / 3);
  }

  private long metaspaceBytes() {
    return metaspace.stream().mapToLong(pool -> pool.getUsage().getUsed()).sum();
  }

  private static boolean belongsToJob(String library) {
    return !library.startsWith(System.getProperty("java.home"))
        && !SHARED_LIBRARY.matcher(library).find();
  }

  /** The files that are mapped as code. */
  private static Set<String> nativeLibraries() throws IOException {
    String maps = Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1);
    Set<String> files = new HashSet<>();
    for (int at = maps.indexOf(" r-xp "); at >= 0; at = maps.indexOf(" r-xp ", at + 1)) {
      String line = maps.substring(at, maps.indexOf('\n', at));
      int path = line.indexOf('/');
      if (path >= 0) {
        files.add(line.substring(path).replace(" (deleted)", ""));
      }
    }
    return files;
  }
}
