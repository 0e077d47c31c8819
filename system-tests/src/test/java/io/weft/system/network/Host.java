package io.weft.system.network;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.testing.TemporaryAccount;
import io.weft.system.cluster.Patience;
import io.weft.system.cluster.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/**
 * One machine of a {@link Network}, with its own address, name, loopback and WEFT_HOME. It sees the
 * real machine's files, processes and cgroups, so any folder can play a shared mount.
 */
public final class Host {
  private final String name;
  private final String address;
  private final Namespaces namespaces;
  private final Workspace workspace;

  Host(String name, String address, Namespaces namespaces) {
    this.name = name;
    this.address = address;
    this.namespaces = namespaces;
    this.workspace = new Workspace(name, namespaces.entrance());
  }

  /** What {@code hostname} prints here, and what every host resolves to {@link #address()}. */
  public String name() {
    return name;
  }

  public String address() {
    return address;
  }

  /** Whatever is started in it runs on this host. */
  public Workspace workspace() {
    return workspace;
  }

  /**
   * A shell in which that account runs commands here. It may read any file, since the build may be
   * in root's home. The caller closes it.
   */
  public Workspace workspaceOf(TemporaryAccount account) {
    List<String> entrance = namespaces.entrance();
    entrance.addAll(
        List.of(
            "setpriv",
            "--reuid=" + account.name(),
            "--regid=" + account.name(),
            "--clear-groups",
            "--securebits=+no_setuid_fixup",
            "--inh-caps=+dac_read_search",
            "--ambient-caps=+dac_read_search"));
    Workspace own = new Workspace(name, entrance);
    shell("chown -R \"$1:\" \"$2\"", account.name(), own.root());
    return own;
  }

  /** Runs a short script here, with the arguments as $1 and so on, and returns its output. */
  @CanIgnoreReturnValue
  public String shell(String script, Object... arguments) {
    return namespaces.run(script, arguments);
  }

  /** Mounts an empty disk that only this host sees. */
  public void addDisk(Path folder, int megabytes) {
    shell("mkdir -p \"$1\"; mount -t tmpfs -o size=$2m,mode=755 disk \"$1\"", folder, megabytes);
  }

  /** Where the test itself finds a file as this host sees it. */
  public Path seenFromOutside(Path file) {
    return Path.of("/proc/" + namespaces.pid() + "/root" + file);
  }

  /** Its packets must already be dropped. */
  void crash() {
    Patience.await()
        .until(
            () -> {
              List<ProcessHandle> running = namespaces.processes();
              // All stop first, or a parent would live to record its child's death.
              shell(
                  "kill -s STOP \"$@\" 2> /dev/null || true",
                  running.stream().map(ProcessHandle::pid).toArray());
              running.forEach(ProcessHandle::destroyForcibly);
              // The kernel would go on sending the dead processes' FINs.
              return running.isEmpty() && shell("ss --tcp --kill > /dev/null; ss -Ht").isEmpty();
            });
    Path bootId = workspace.write(workspace.newPath("boot-id"), UUID.randomUUID() + "\n");
    shell("mount --bind \"$1\" /proc/sys/kernel/random/boot_id", bootId);
  }

  @Override
  public String toString() {
    return name;
  }
}
