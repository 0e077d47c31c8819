package io.weft.mr.job;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prefers a job's own classes to those of weft's installation, except for the types that cross
 * between the two.
 */
final class JobClassLoader extends URLClassLoader {
  private static final String SERVICES = "META-INF/services/";
  private static final List<String> ALWAYS_SHARED = List.of("org.apache.hadoop.", "io.weft.");

  /** Logging, so that it has one destination, and codecs whose native code loads only once. */
  private static final List<String> SHARED_BY_DEFAULT =
      List.of(
          "org.slf4j.",
          "ch.qos.logback.",
          "org.apache.commons.logging.",
          "org.xerial.snappy.",
          "net.jpountz.");

  /** The JDK's packages, which jars sometimes carry old copies of. */
  private static final List<String> PLATFORM =
      List.of("java.", "javax.", "jdk.", "sun.", "com.sun.", "org.w3c.", "org.xml.", "org.ietf.");

  static {
    registerAsParallelCapable();
  }

  private final boolean jobFirst;

  /**
   * @param jobFirst whether the job's copies of {@link #SHARED_BY_DEFAULT} win too
   */
  JobClassLoader(URL[] entries, boolean jobFirst) {
    super("job", entries, JobClassLoader.class.getClassLoader());
    this.jobFirst = jobFirst;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (isShared(name)) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      try {
        return loaded != null ? loaded : findClass(name);
      } catch (ClassNotFoundException notInTheJob) {
        return getParent().loadClass(name);
      }
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    // A jar that bundles some other Hadoop must not replace this one's defaults.
    boolean shared = name.endsWith("-default.xml") || isShared(name.replace('/', '.'));
    URL own = shared ? null : findResource(name);
    return own != null ? own : super.getResource(name);
  }

  /** Where the job has its own copy of a service's interface, ours could not implement it. */
  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    if (name.startsWith(SERVICES)) {
      String service = name.substring(SERVICES.length());
      if (!isShared(service) && findResource(service.replace('.', '/') + ".class") != null) {
        return findResources(name);
      }
    }
    return super.getResources(name);
  }

  private boolean isShared(String name) {
    return startsWithAny(name, PLATFORM)
        || startsWithAny(name, ALWAYS_SHARED)
        || (!jobFirst && startsWithAny(name, SHARED_BY_DEFAULT));
  }

  private static boolean startsWithAny(String name, List<String> prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
