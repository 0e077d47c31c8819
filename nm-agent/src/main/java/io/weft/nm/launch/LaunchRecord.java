package io.weft.nm.launch;

import com.google.common.io.MoreFiles;
import io.weft.nm.isolation.ProcessTree;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Processes;
import io.weft.proto.LocalContainerRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** One container's folder in the node's state. Its parent, parent.sh, writes most of it. */
record LaunchRecord(Path folder) {
  private static final String DESCRIPTION = "container";

  void create(LocalContainerRecord description) throws IOException {
    Files.write(Files.createDirectory(folder).resolve(DESCRIPTION), description.toByteArray());
  }

  /** What went wrong before the command could run, or nothing. */
  String errors() {
    return KernelFiles.read(folder.resolve("errors")).strip();
  }

  /** Absent if the parent was killed. */
  Optional<Integer> exitCode() {
    return KernelFiles.number(folder.resolve("exit")).map(Long::intValue);
  }

  void delete() throws IOException {
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder);
    }
  }

  /** For a container that an earlier run of the node left behind. */
  void killProcesses() throws IOException {
    Optional<ProcessStatus> parent = process("parent");
    Processes.killAll(
        () -> parent.filter(ProcessStatus::isAlive).map(it -> Set.of(it.pid())).orElse(Set.of()));
    Optional<ProcessStatus> leader = process("leader");
    if (leader.isPresent()) {
      LocalContainerRecord description =
          LocalContainerRecord.parseFrom(Files.readAllBytes(folder.resolve(DESCRIPTION)));
      Path secrets = Path.of(description.getSecretsFolder());
      Processes.killAll(new ProcessTree(leader.get(), leader.get().isAlive(), secrets)::processes);
    }
  }

  private Optional<ProcessStatus> process(String name) {
    return ProcessStatus.parse(KernelFiles.read(folder.resolve(name)));
  }
}
