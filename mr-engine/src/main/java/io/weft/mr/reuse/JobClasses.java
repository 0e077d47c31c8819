package io.weft.mr.reuse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.weft.mr.job.ClassPathEntries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Knows which classes are the job's own, and which of those could tell that the JVM is reused. Each
 * is looked at once.
 */
public final class JobClasses {
  /**
   * @param hazard why it needs a JVM of its own, if it does
   */
  private record OwnClass(List<String> usedClasses, Optional<String> hazard) {}

  private final ClassLoader flat;
  private final ClassPathEntries own;

  /** Only to find files, which is far quicker in the job's few entries than in all. */
  private final URLClassLoader ownFiles;

  private final Map<String, Optional<OwnClass>> classes = new ConcurrentHashMap<>();

  /**
   * @param flat the loader that a task would have on YARN
   * @param own the job's part of that loader's class path
   */
  public JobClasses(ClassLoader flat, ClassPathEntries own) {
    this.flat = flat;
    this.own = own;
    this.ownFiles = new URLClassLoader(own.urls(), null);
  }

  /**
   * A loader with new copies of the job's classes, and so with static state of its own. It is never
   * closed, because a codec that Hadoop has cached may yet need it.
   *
   * @param onHazard is told before such a class is loaded, and may throw to prevent that
   */
  public ClassLoader newTaskLoader(Consumer<String> onHazard) {
    return new TaskClassLoader(onHazard);
  }

  /**
   * Looks ahead, so that no task need be stopped half-way: at the job's service lists, at the named
   * classes, and at what they use of the same project. Libraries are left until a task loads them,
   * since most of a library never runs.
   *
   * @param named words from the job's configuration, some of which name classes
   */
  public Optional<String> findHazard(Collection<String> named) {
    Set<String> seen = new HashSet<>(named);
    Deque<String> unread = new ArrayDeque<>(named);
    while (!unread.isEmpty()) {
      String name = unread.remove();
      if (ReuseHazards.include(name)) {
        return Optional.of("the job uses " + name);
      }
      Optional<OwnClass> found = find(name);
      if (found.flatMap(OwnClass::hazard).isPresent()) {
        return found.get().hazard();
      }
      found.stream()
          .flatMap(type -> type.usedClasses().stream())
          .filter(used -> projectOf(used).equals(projectOf(name)) && seen.add(used))
          .forEach(unread::add);
    }
    return ReuseHazards.SERVICES.stream()
        .filter(this::hasProviderOf)
        .map(service -> "the job provides its own " + service)
        .findFirst();
  }

  private Optional<OwnClass> find(String name) {
    return classes.computeIfAbsent(name, unused -> ownFile(name).map(file -> read(name, file)));
  }

  private OwnClass read(String name, URL file) {
    try {
      ClassReferences references = ClassReferences.of(Resources.toByteArray(file));
      Optional<String> mention =
          references.mentions().stream()
              .filter(ReuseHazards::include)
              .findFirst()
              .or(() -> foreignNeighbour(name, references));
      return new OwnClass(references.usedClasses(), mention.map(used -> name + " uses " + used));
    } catch (IOException | RuntimeException e) {
      return new OwnClass(List.of(), Optional.of(name + " cannot be read: " + e));
    }
  }

  /** Classes of one package may use each other's members only if they have one loader. */
  private Optional<String> foreignNeighbour(String name, ClassReferences references) {
    return references.usedClasses().stream()
        .distinct()
        .filter(used -> packageOf(used).equals(packageOf(name)))
        .filter(used -> ownFile(used).isEmpty() && flat.getResource(pathOf(used)) != null)
        .findFirst()
        .map(used -> used + " from within its package");
  }

  /** Empty too if the installation's copy comes before the job's. */
  private Optional<URL> ownFile(String className) {
    String path = pathOf(className);
    return Optional.ofNullable(ownFiles.findResource(path))
        .map(unused -> flat.getResource(path))
        .filter(own::holds);
  }

  private boolean hasProviderOf(String service) {
    try {
      for (URL list : Collections.list(ownFiles.findResources("META-INF/services/" + service))) {
        if (Resources.readLines(list, UTF_8).stream()
            .map(line -> line.replaceFirst("#.*", "").strip())
            .anyMatch(provider -> find(provider).isPresent())) {
          return true;
        }
      }
      return false;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String pathOf(String className) {
    return className.replace('.', '/') + ".class";
  }

  private static String packageOf(String className) {
    return className.substring(0, className.lastIndexOf('.') + 1);
  }

  /** The first two parts of the package's name, such as "com.example". */
  private static List<String> projectOf(String className) {
    List<String> parts = List.of(className.split("\\.", -1));
    return parts.subList(0, Math.min(2, parts.size() - 1));
  }

  /** Finds exactly what its parent finds, but defines the job's own classes anew. */
  private final class TaskClassLoader extends URLClassLoader {
    static {
      registerAsParallelCapable();
    }

    private final Consumer<String> onHazard;

    TaskClassLoader(Consumer<String> onHazard) {
      super(flat.getName(), own.urls(), flat);
      this.onHazard = onHazard;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Optional<OwnClass> found = find(name);
      if (found.isEmpty()) {
        return getParent().loadClass(name);
      }
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
          return loaded;
        }
        found.get().hazard().ifPresent(onHazard);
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
}
