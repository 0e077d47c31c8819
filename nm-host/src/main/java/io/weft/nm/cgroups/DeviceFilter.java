package io.weft.nm.cgroups;

import com.google.common.io.Resources;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Denies devices on cgroup v2, which takes a BPF program where v1 has files. Java 17 cannot make
 * the system call, so a Perl script does.
 */
final class DeviceFilter {
  /** The script packs its words for 64 bits, little-endian. */
  private static final Map<String, String> BPF_SYSCALLS =
      Map.of("amd64", "321", "aarch64", "280", "riscv64", "280", "ppc64le", "361");

  private DeviceFilter() {}

  static void deny(Path cgroup, int major, List<Integer> minors) throws IOException {
    String architecture = System.getProperty("os.arch");
    String syscall = BPF_SYSCALLS.get(architecture);
    if (syscall == null) {
      throw new IOException("weft has no device filter for " + architecture);
    }
    List<String> command =
        new ArrayList<>(List.of("perl", "-", syscall, cgroup.toString(), Integer.toString(major)));
    minors.forEach(minor -> command.add(minor.toString()));
    byte[] script =
        Resources.toByteArray(Resources.getResource(DeviceFilter.class, "deny-devices.pl"));
    SystemPrograms.Result result = SystemPrograms.run(command, script, Duration.ofMinutes(1));
    if (result.exitCode() != 0) {
      throw new IOException(result.output().strip());
    }
  }
}
