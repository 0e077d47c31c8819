package io.weft.nm.logs;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.weft.common.loop.DaemonThreads;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells followers when a file in a folder changes. They all share one inotify instance. */
final class FolderChanges implements Closeable {
  private final SetMultimap<WatchKey, Runnable> listeners = HashMultimap.create();
  private @Nullable WatchService service;

  /** The listener must not block. */
  synchronized Closeable watch(Path folder, Runnable listener) throws IOException {
    if (service == null) {
      WatchService started = folder.getFileSystem().newWatchService();
      DaemonThreads.named("log follower").newThread(() -> deliver(started)).start();
      service = started;
    }
    WatchKey key =
        folder.register(
            service, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_MODIFY);
    listeners.put(key, listener);
    return () -> forget(key, listener);
  }

  @Override
  public synchronized void close() throws IOException {
    if (service != null) {
      service.close();
    }
  }

  private synchronized void forget(WatchKey key, Runnable listener) {
    listeners.remove(key, listener);
    if (!listeners.containsKey(key)) {
      key.cancel();
    }
  }

  private synchronized List<Runnable> listenersOf(WatchKey key) {
    return List.copyOf(listeners.get(key));
  }

  private void deliver(WatchService changes) {
    try {
      while (true) {
        WatchKey key = changes.take();
        key.pollEvents();
        key.reset();
        listenersOf(key).forEach(Runnable::run);
      }
    } catch (ClosedWatchServiceException | InterruptedException closed) {
      // The node is shutting down.
    }
  }
}
