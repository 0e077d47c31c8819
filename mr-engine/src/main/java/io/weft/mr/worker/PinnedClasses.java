package io.weft.mr.worker;

import io.weft.common.resources.Sizes;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * Watches for finished tasks whose classes, and so their static data, stay in memory. It takes no
 * more than a library's cache that has one of those classes as a key.
 */
final class PinnedClasses {
  private static final long MAX_METASPACE_GROWTH_BYTES = 48 * Sizes.MEBIBYTE;

  private final List<MemoryPoolMXBean> metaspace =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getName().equals("Metaspace"))
          .toList();
  private final List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
  private long metaspaceLimitBytes = Long.MAX_VALUE;

  /**
   * The tasks of a job are alike, so a full heap need not be looked into again once this is seen.
   */
  private boolean seenFreed;

  /** Is given the classes of each task that has ended, and says whether the JVM should retire. */
  boolean areTooManyWith(ClassLoader latest) {
    loaders.add(new WeakReference<>(latest));
    metaspaceLimitBytes =
        Math.min(metaspaceLimitBytes, metaspaceBytes() + MAX_METASPACE_GROWTH_BYTES);
    if (!isCrowded()) {
      return false;
    }
    System.gc();
    loaders.removeIf(loader -> loader.refersTo(null));
    seenFreed = loaders.size() <= 1;
    return isCrowded();
  }

  /** The latest task's classes are still in our own hands. */
  private boolean isCrowded() {
    Runtime jvm = Runtime.getRuntime();
    boolean heapIsFull = jvm.totalMemory() - jvm.freeMemory() > jvm.maxMemory() / 3;
    return loaders.size() > 1
        && (metaspaceBytes() > metaspaceLimitBytes || (heapIsFull && !seenFreed));
  }

  private long metaspaceBytes() {
    return metaspace.stream().mapToLong(pool -> pool.getUsage().getUsed()).sum();
  }
}
