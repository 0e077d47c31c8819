package io.weft.nm.launch;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.weft.common.ids.ApplicationId;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Charges containers for what their application's {@code $LOCAL_DIRS} grows by. Nothing tells who
 * wrote there. So beside siblings, a container pays only for growth that all their writes cannot
 * explain, and for no more than it has written itself.
 */
final class SharedDiskUse {
  /** Blocks. */
  interface Gauge {
    long bytes() throws IOException;
  }

  private final ListMultimap<ApplicationId, Share> running = ArrayListMultimap.create();

  /** {@code written} gives all that the container has written so far, to anywhere. */
  synchronized Share open(ApplicationId application, Gauge written) {
    Share share = new Share(application, written);
    running.put(application, share);
    running.get(application).forEach(each -> each.siblingChanges.incrementAndGet());
    return share;
  }

  private synchronized void remove(Share share) {
    running.remove(share.application, share);
    running.get(share.application).forEach(each -> each.siblingChanges.incrementAndGet());
  }

  private synchronized List<Share> siblingsOf(Share share) {
    return running.get(share.application).stream().filter(each -> !each.equals(share)).toList();
  }

  private record Reading(
      int siblingChanges, long sizeBytes, long ownBytes, long siblingsBytes, long chargedBytes) {}

  /** One container's part. For one thread at a time. */
  final class Share {
    private final AtomicInteger siblingChanges = new AtomicInteger();
    private final ApplicationId application;
    private final Gauge written;

    /** The first reading since a sibling came or went, or lost its count of writes. */
    private Optional<Reading> base = Optional.empty();

    private long lastSiblingsBytes;
    private long chargedBytes;

    private Share(ApplicationId application, Gauge written) {
      this.application = application;
      this.written = written;
    }

    /** Takes the folders' size now, and returns the charge. The first size costs nothing. */
    long charge(Gauge size) throws IOException {
      int changes = siblingChanges.get();
      List<Share> siblings = siblingsOf(this);
      long sizeBytes = size.bytes();
      long ownBytes = siblings.isEmpty() ? 0 : written.bytes();
      long siblingsBytes = 0;
      boolean allCounted = true;
      for (Share sibling : siblings) {
        long bytes = sibling.written.bytes();
        allCounted &= bytes > 0;
        siblingsBytes += bytes;
      }
      // A process that ends takes its count with it, before its container is seen to end.
      allCounted &= siblingsBytes >= lastSiblingsBytes;
      lastSiblingsBytes = siblingsBytes;
      if (base.isEmpty() || base.get().siblingChanges() != siblingChanges.get() || !allCounted) {
        base = Optional.of(new Reading(changes, sizeBytes, ownBytes, siblingsBytes, chargedBytes));
        return chargedBytes;
      }
      Reading then = base.get();
      long part = sizeBytes - then.sizeBytes();
      if (part > 0 && !siblings.isEmpty()) {
        long unexplained = part - Math.max(0, siblingsBytes - then.siblingsBytes());
        part = Math.max(0, Math.min(unexplained, ownBytes - then.ownBytes()));
      }
      chargedBytes = Math.max(0, then.chargedBytes() + part);
      return chargedBytes;
    }

    void close() {
      remove(this);
    }
  }
}
