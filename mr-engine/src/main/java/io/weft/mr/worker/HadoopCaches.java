package io.weft.mr.worker;

import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableFactories;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * The static maps in which Hadoop holds on to every class that it has instantiated or compared, and
 * with it to all static data of a finished task. They have no public way out.
 */
final class HadoopCaches {
  private static final List<Map<?, ?>> BY_CLASS =
      List.of(
          map(ReflectionUtils.class, "CONSTRUCTOR_CACHE"),
          map(WritableComparator.class, "comparators"),
          map(WritableFactories.class, "CLASS_TO_FACTORY"));

  private HadoopCaches() {}

  static void forget(ClassLoader classes) {
    for (Map<?, ?> cache : BY_CLASS) {
      cache.keySet().removeIf(key -> ((Class<?>) key).getClassLoader() == classes);
    }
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
