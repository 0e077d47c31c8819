package io.weft.nm;

import com.google.common.math.LongMath;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.cgroups.CgroupMount;
import io.weft.nm.system.KernelFiles;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** What this machine has to offer to containers. */
public final class MachineCapacity {
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,12}) *(?:([kKMGT])(i?))?");

  private MachineCapacity() {}

  /** What one node offers when nothing is configured. A fifth of the memory is left to others. */
  public static Resources detect() {
    return Resources.of(memoryMb() * 4 / 5, Runtime.getRuntime().availableProcessors());
  }

  /** What one node offers with these settings, but for GPUs. */
  public static Resources of(Settings settings) {
    long memoryMb = settings.get(NodeKeys.MEMORY_MB);
    int vcores = settings.get(NodeKeys.VCORES);
    if (memoryMb == 0 || vcores == 0) {
      throw WeftException.invalidConfiguration(
          (memoryMb == 0 ? NodeKeys.MEMORY_MB : NodeKeys.VCORES).name()
              + " is 0, so the node could run nothing. Raise it, or leave it unset.");
    }
    if (memoryMb > memoryMb()) {
      LoggerFactory.getLogger(MachineCapacity.class)
          .warn(
              "{} is {}, but this machine gives the node only {}. Containers that keep to their"
                  + " limits can be killed for memory. Lower it, or leave it unset.",
              NodeKeys.MEMORY_MB.name(),
              Sizes.ofMebibytes(memoryMb),
              Sizes.ofMebibytes(memoryMb()));
    }
    Resources detected = detect();
    Resources offered =
        Resources.of(
            memoryMb < 0 ? detected.memoryMb() : memoryMb, vcores < 0 ? detected.vcores() : vcores);
    for (String key : settings.entries().keySet()) {
      if (key.startsWith(NodeKeys.RESOURCE_PREFIX)) {
        long amount = settings.get(Key.of(key, "0", MachineCapacity::parseAmount, ""));
        offered = offered.with(key.substring(NodeKeys.RESOURCE_PREFIX.length()), amount);
      }
    }
    // A count of GPUs is of no use to the node, which must know each one.
    return offered.with(Resources.GPU, 0);
  }

  private static long memoryMb() {
    long physicalBytes =
        KernelFiles.field(Path.of("/proc/meminfo"), "MemTotal:").orElseThrow() << 10;
    return CgroupMount.all().stream()
            .flatMap(mount -> mount.memoryLimitBytes().stream())
            .reduce(physicalBytes, Math::min)
        / Sizes.MEBIBYTE;
  }

  private static long parseAmount(String text) {
    Matcher parts = AMOUNT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException("a whole number, such as 4, 2G or 16Gi");
    }
    long amount = Long.parseLong(parts.group(1));
    if (parts.group(2) == null) {
      return amount;
    }
    int power = "KMGT".indexOf(Character.toUpperCase(parts.group(2).charAt(0))) + 1;
    return LongMath.saturatedMultiply(
        amount, LongMath.pow(parts.group(3).isEmpty() ? 1000 : 1024, power));
  }
}
