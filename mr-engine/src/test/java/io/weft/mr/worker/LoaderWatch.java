package io.weft.mr.worker;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Is shared with jobs, being in weft's package, so that they can show a test their classes. */
public final class LoaderWatch {
  static final List<WeakReference<ClassLoader>> SEEN = new CopyOnWriteArrayList<>();

  private LoaderWatch() {}

  public static boolean add(ClassLoader loader) {
    return SEEN.add(new WeakReference<>(loader));
  }
}
