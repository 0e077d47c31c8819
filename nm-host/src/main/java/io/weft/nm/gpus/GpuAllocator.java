package io.weft.nm.gpus;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.proto.LaunchDescription;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's GPUs, and which are free. */
public final class GpuAllocator {
  private static final Logger LOG = LoggerFactory.getLogger(GpuAllocator.class);
  private static final Pattern LISTED = Pattern.compile("(\\d{1,3}) *: *(\\d{1,3})");

  private final List<Gpu> all;
  private final boolean needsFence;
  private final GpuActivity activity;
  private final NavigableSet<Gpu> free = new TreeSet<>(Comparator.comparingInt(Gpu::index));

  private GpuAllocator(NvidiaDriver driver, List<Gpu> gpus, boolean needsFence) {
    this.activity = new GpuActivity(driver);
    free.addAll(gpus);
    this.all = List.copyOf(free);
    this.needsFence = needsFence;
  }

  /** Of the nodes that share a machine, only one may discover its GPUs. */
  public static GpuAllocator find(Settings settings, boolean mayDiscover) {
    List<String> listed = settings.get(GpuKeys.ALLOWED);
    String only = listed.size() == 1 ? listed.get(0) : "";
    NvidiaDriver driver = new NvidiaDriver(settings);
    if (only.equalsIgnoreCase("none")) {
      return new GpuAllocator(driver, List.of(), false);
    }
    if (!only.equalsIgnoreCase("auto")) {
      List<Gpu> allowed = parse(listed);
      return new GpuAllocator(
          driver, discover(driver).map(found -> identify(allowed, found)).orElse(allowed), true);
    }
    return new GpuAllocator(
        driver, mayDiscover ? discover(driver).orElse(List.of()) : List.of(), driver.isInstalled());
  }

  public int count() {
    return all.size();
  }

  /** Whether the machine may have GPUs to keep containers from, even if this node offers none. */
  boolean needsFence() {
    return needsFence;
  }

  /** How many of these GPUs were busy of late, counting parts. Empty if that is not known. */
  public OptionalDouble busy(List<Gpu> gpus) {
    return activity.busy(gpus);
  }

  public synchronized List<Gpu> take(long count) throws IOException {
    if (count > free.size()) {
      throw new IOException(
          "The container needs " + count + " GPUs, and the node has " + free.size() + " free.");
    }
    List<Gpu> taken = free.stream().limit(count).toList();
    taken.forEach(free::remove);
    return taken;
  }

  /**
   * For a container that an earlier run of the node gave them to. Indexes shift when a GPU fails,
   * so they count only in a record that has no minor numbers.
   */
  public synchronized List<Gpu> takeAgain(LaunchDescription launch) {
    List<Integer> minors = launch.getGpuMinorsList();
    List<Gpu> taken =
        all.stream()
            .filter(
                gpu ->
                    minors.isEmpty()
                        ? launch.getGpusList().contains(gpu.index())
                        : minors.contains(gpu.minor()))
            .toList();
    taken.forEach(free::remove);
    return taken;
  }

  public synchronized void giveBack(List<Gpu> gpus) {
    free.addAll(gpus);
  }

  private static List<Gpu> parse(List<String> listed) {
    List<Gpu> gpus = new ArrayList<>();
    for (String text : listed) {
      Matcher parts = LISTED.matcher(text);
      if (!parts.matches() || Integer.parseInt(parts.group(2)) > Gpu.LAST_MINOR) {
        throw WeftException.invalidConfiguration(
            "%s has '%s', but must be auto, none, or a list such as 0:0,1:1, with minor numbers up to %d."
                .formatted(GpuKeys.ALLOWED.name(), text, Gpu.LAST_MINOR));
      }
      Gpu gpu =
          new Gpu(
              Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)), Optional.empty());
      if (gpus.stream()
          .anyMatch(seen -> seen.index() == gpu.index() || seen.minor() == gpu.minor())) {
        throw WeftException.invalidConfiguration(
            "%s repeats an index or a minor number at '%s'. List each GPU once."
                .formatted(GpuKeys.ALLOWED.name(), text));
      }
      gpus.add(gpu);
    }
    return gpus;
  }

  /** Empty if the driver does not answer. */
  private static Optional<List<Gpu>> discover(NvidiaDriver driver) {
    if (!driver.isInstalled()) {
      return Optional.empty();
    }
    try {
      List<Gpu> found = driver.gpus();
      driver.loadUnifiedMemory();
      return Optional.of(found);
    } catch (IOException e) {
      LOG.warn(
          "Could not find the GPUs. Restart the node once nvidia-smi works: {}", e.getMessage());
      return Optional.empty();
    }
  }

  private static List<Gpu> identify(List<Gpu> allowed, List<Gpu> found) {
    List<Gpu> known = new ArrayList<>();
    for (Gpu gpu : allowed) {
      found.stream()
          .filter(each -> each.minor() == gpu.minor())
          .findFirst()
          .ifPresentOrElse(
              known::add,
              () ->
                  LOG.warn(
                      "{} is listed in {}, but nvidia-smi has no such GPU to offer.",
                      gpu.deviceNode(),
                      GpuKeys.ALLOWED.name()));
    }
    return known;
  }
}
