package io.weft.mr.reuse;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Enumeration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds exactly what its parent finds, but defines the job's own classes anew. */
final class TaskClassLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final JobClasses classes;
  private final Consumer<String> onHazard;

  TaskClassLoader(URL[] entries, ClassLoader flat, JobClasses classes, Consumer<String> onHazard) {
    super(flat.getName(), entries, flat);
    this.classes = classes;
    this.onHazard = onHazard;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Optional<JobClasses.OwnClass> own = classes.find(name);
    if (own.isEmpty()) {
      return getParent().loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      own.get().hazard().ifPresent(onHazard);
      return findClass(name);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    return getParent().getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return getParent().getResources(name);
  }
}
