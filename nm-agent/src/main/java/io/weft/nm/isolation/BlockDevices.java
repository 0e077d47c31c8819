package io.weft.nm.isolation;

import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Finds the disks behind folders. The kernel throttles whole disks, never partitions. */
final class BlockDevices {
  private BlockDevices() {}

  /** Each as major:minor. A folder in memory or on the network has none. */
  static List<String> behind(List<Path> folders) throws IOException {
    Set<String> disks = new TreeSet<>();
    for (Path folder : folders) {
      if (!Files.exists(folder)) {
        continue;
      }
      Path device = Path.of("/sys/dev/block", name((long) Files.getAttribute(folder, "unix:dev")));
      if (Files.exists(device)) {
        boolean partition = Files.exists(device.resolve("partition"));
        Path disk = partition ? Folders.parent(device.toRealPath()) : device;
        disks.add(KernelFiles.read(disk.resolve("dev")).strip());
      }
    }
    return List.copyOf(disks);
  }

  /** Takes a device number apart, as major(3) and minor(3) do. */
  private static String name(long device) {
    return ((device >> 8) & 0xfff) + ":" + ((device & 0xff) | ((device >> 12) & 0xfff00));
  }
}
