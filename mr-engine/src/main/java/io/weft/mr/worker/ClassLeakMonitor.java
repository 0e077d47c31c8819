package io.weft.mr.worker;

import io.weft.common.resources.Sizes;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Frees the classes of finished tasks, and so their static data, and watches for those that stay.
 * It takes no more than a library's cache that has one of those classes as a key.
 */
final class ClassLeakMonitor {
  private static final long MAX_METASPACE_GROWTH_BYTES = 48 * Sizes.MEBIBYTE;

  /**
   * The static maps in which Hadoop holds on to every class that it has instantiated or compared.
   * They have no public way out.
   */
  private static final List<Map<?, ?>> HADOOP_CACHES =
      List.of(
          map(ReflectionUtils.class, "CONSTRUCTOR_CACHE"),
          map(WritableComparator.class, "comparators"),
          map(WritableFactories.class, "CLASS_TO_FACTORY"));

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

  static void removeFromHadoopCaches(ClassLoader classes) {
    for (Map<?, ?> cache : HADOOP_CACHES) {
      cache.keySet().removeIf(key -> ((Class<?>) key).getClassLoader() == classes);
    }
  }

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

  private static Map<?, ?> map(Class<?> owner, String name) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return (Map<?, ?>) field.get(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This is not the version of Hadoop that weft was built with", e);
    }
  }
}
