package io.weft.mr.job;

import java.net.URL;
import java.net.URLClassLoader;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Loads a job's jars that are not on the JVM's class path, as a driver's are not. They rank where
 * they would on it: after Hadoop's own, and before the libraries in {@code lib/borrowed}.
 */
public final class JobJarLoader extends URLClassLoader {
  private static final Pattern IN_BORROWED_JAR = Pattern.compile("/lib/borrowed/[^/]+\\.jar!/");

  static {
    registerAsParallelCapable();
  }

  public JobJarLoader(ClassPathEntries jars) {
    super(jars.urls(), JobJarLoader.class.getClassLoader());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      return replacement(name.replace('.', '/') + ".class") != null
          ? findClass(name)
          : super.loadClass(name, resolve);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL own = replacement(name);
    return own != null ? own : super.getResource(name);
  }

  /** The job's copy of something that a borrowed library has too. */
  private @Nullable URL replacement(String name) {
    URL own = findResource(name);
    URL inherited = own == null ? null : getParent().getResource(name);
    return inherited != null && isBorrowed(inherited) ? own : null;
  }

  private static boolean isBorrowed(URL resource) {
    return IN_BORROWED_JAR.matcher(resource.toString()).find();
  }
}
