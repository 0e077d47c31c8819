package io.weft.nm.launch;

import io.weft.nm.core.Launcher.ExitCause;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Processes;
import io.weft.proto.ExitReason;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** The shell that waits for a container's command, and writes down how it ended. */
interface ParentShell {
  void awaitEnd() throws IOException, InterruptedException;

  /** What to report if it ends without having written an exit code. */
  ExitCause causeWithoutExitCode();

  /** One that this process started. */
  record Child(Process process) implements ParentShell {
    @Override
    public void awaitEnd() throws InterruptedException {
      process.waitFor();
    }

    @Override
    public ExitCause causeWithoutExitCode() {
      return new ExitCause(
          ExitReason.LAUNCH_FAILED,
          "The container's parent process was killed, or could not write to the node's state"
              + " folder, so the command's exit code is not known.");
    }
  }

  /**
   * One that an earlier run of the node started.
   *
   * @param process absent if the machine has restarted since
   */
  record Orphan(Optional<ProcessStatus> process) implements ParentShell {
    boolean isAlive() {
      return process.filter(ProcessStatus::isAlive).isPresent();
    }

    void kill() throws IOException {
      Processes.killAll(() -> isAlive() ? Set.of(process.orElseThrow().pid()) : Set.of());
    }

    /** Only the parent still writes to the pipe that is its stdout, so that ends when it does. */
    @Override
    public void awaitEnd() throws IOException {
      if (isAlive()) {
        Path stdout = ProcessStatus.file(process.orElseThrow().pid(), "fd/1");
        try (FileChannel pipe = FileChannel.open(stdout)) {
          if (isAlive()) {
            Channels.newInputStream(pipe).read();
          }
        } catch (FileSystemException onItsWayOut) {
          // The wait below is then a short one.
        }
      }
      Processes.await(() -> !isAlive());
    }

    @Override
    public ExitCause causeWithoutExitCode() {
      return new ExitCause(
          ExitReason.NODE_LOST,
          process.isEmpty()
              ? "Its machine restarted while it ran."
              : "It was killed together with its NodeManager, so its exit code is not known.");
    }
  }
}
