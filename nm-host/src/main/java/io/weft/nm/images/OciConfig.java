package io.weft.nm.images;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.weft.nm.accounts.UnixAccount;
import io.weft.proto.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The config.json of the OCI's runtime specification. The container has namespaces for its mounts
 * and IPC, and one for users in which only its own account exists.
 */
record OciConfig(
    UnixAccount account,
    Path root,
    List<Mount> mounts,
    Path workFolder,
    Map<String, String> variables,
    List<String> command,
    boolean forCrun) {
  /** In which no part of an image appears. */
  static final List<Path> KERNEL_FOLDERS =
      Stream.of("/proc", "/sys", "/dev").map(Path::of).toList();

  /** Root could change the machine through these without any capability. */
  private static final List<String> READ_ONLY =
      List.of("/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger");

  /** Takes {@code NAME=VALUE}, and skips what no process could be given. */
  static void putVariable(String text, Map<String, String> variables) {
    int mark = text.indexOf('=');
    if (mark > 0 && !text.contains("\0")) {
      variables.put(text.substring(0, mark), text.substring(mark + 1));
    }
  }

  byte[] toJson() throws IOException {
    ObjectMapper json = new ObjectMapper();
    ObjectNode config = json.createObjectNode().put("ociVersion", "1.0.2");
    config.putObject("root").put("path", root.toString()).put("readonly", true);
    ObjectNode process =
        config.putObject("process").put("cwd", workFolder.toString()).put("noNewPrivileges", true);
    process.putObject("user").put("uid", 0).put("gid", 0);
    // The kernel asks for this one of a process that maps the id 0, as enter.pl does.
    ObjectNode capabilities = process.putObject("capabilities");
    Stream.of("bounding", "permitted", "effective")
        .forEach(set -> capabilities.putArray(set).add("CAP_SETFCAP"));
    ArrayNode words = process.putArray("args");
    PerlScripts.start(account).forEach(words::add);
    command.forEach(words::add);
    ArrayNode environment = process.putArray("env");
    variables.forEach((name, value) -> environment.add(PerlScripts.DISGUISE + name + "=" + value));
    addMounts(config.putArray("mounts"));
    ObjectNode linux = config.putObject("linux");
    ArrayNode namespaces = linux.putArray("namespaces");
    Stream.of("user", "mount", "ipc").forEach(type -> namespaces.addObject().put("type", type));
    map(linux.putArray("uidMappings"), account.uid());
    map(linux.putArray("gidMappings"), account.gid());
    READ_ONLY.forEach(linux.putArray("readonlyPaths")::add);
    return json.writeValueAsBytes(config);
  }

  private void addMounts(ArrayNode all) {
    add(all, "bind", "/proc", "/proc", "rbind");
    add(all, "bind", "/sys", "/sys", "rbind", "rro");
    add(all, "tmpfs", "tmpfs", "/dev", "nosuid", "mode=755", "size=1m");
    add(all, "devpts", "devpts", "/dev/pts", "nosuid", "noexec", "newinstance", "ptmxmode=0666");
    add(all, "tmpfs", "shm", "/dev/shm", "nosuid", "nodev", "mode=1777");
    for (Mount mount : mounts) {
      // crun 1.8 takes the recursive options only for a folder.
      String recursive = forCrun && !Files.isDirectory(Path.of(mount.getSource())) ? "" : "r";
      String mode = mount.getWritable() ? "rw" : recursive + "ro";
      add(all, "bind", mount.getSource(), mount.getTarget(), "rbind", recursive + "nosuid", mode);
    }
  }

  private static void add(
      ArrayNode all, String type, String source, String target, String... options) {
    ObjectNode mount =
        all.addObject().put("type", type).put("source", source).put("destination", target);
    List.of(options).forEach(mount.putArray("options")::add);
  }

  private static void map(ArrayNode mappings, long id) {
    mappings.addObject().put("containerID", 0).put("hostID", id).put("size", 1);
  }
}
