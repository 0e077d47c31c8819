package io.weft.mr.worker;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.weft.mr.counters.ProcessUsage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Ends the processes that an attempt has started, as the end of its container would. */
final class TaskProcesses {
  /** Field 6 of proc_pid_stat(5). A container's JVM leads a session, which orphans stay in. */
  private static final Pattern IN_OUR_SESSION =
      Pattern.compile("\\) (?:\\S+ ){3}" + ProcessHandle.current().pid() + " [^)]*$");

  private final long childFaultsBefore = ProcessUsage.childFaults();

  /** Going through all processes takes longer than a small task, and most tasks start none. */
  void killIfAny() {
    if (ProcessUsage.childFaults() != childFaultsBefore || TaskThreads.oneWaitsForAProcess()) {
      kill();
    }
  }

  void kill() {
    ProcessHandle self = ProcessHandle.current();
    self.descendants().forEach(ProcessHandle::destroyForcibly);
    ProcessHandle.allProcesses()
        .filter(process -> !process.equals(self) && isInOurSession(process))
        .forEach(ProcessHandle::destroyForcibly);
  }

  private static boolean isInOurSession(ProcessHandle process) {
    try {
      Path status = Path.of("/proc", Long.toString(process.pid()), "stat");
      return IN_OUR_SESSION.matcher(Files.readString(status, ISO_8859_1)).find();
    } catch (IOException hasEnded) {
      return false;
    }
  }
}
