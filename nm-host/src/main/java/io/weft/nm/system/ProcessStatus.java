package io.weft.nm.system;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The fields of proc_pid_stat(5) that matter here. Times are in ticks of ten milliseconds. */
public record ProcessStatus(
    long pid,
    boolean isZombie,
    long parent,
    long session,
    long terminal,
    long cpuTicks,
    long startTicks,
    long virtualBytes) {
  public static final long MS_PER_TICK = 10;

  public static Optional<ProcessStatus> of(long pid) {
    return parse(KernelFiles.read(file(pid, "stat")));
  }

  public static Path file(long pid, String name) {
    return Path.of("/proc", Long.toString(pid), name);
  }

  public static Optional<ProcessStatus> parse(String line) {
    // The command's name, which is field 2, may itself hold spaces and brackets.
    List<String> fields = KernelFiles.words(line.substring(line.lastIndexOf(')') + 1));
    if (fields.size() < 21) {
      return Optional.empty();
    }
    return Optional.of(
        new ProcessStatus(
            Long.parseLong(line.substring(0, line.indexOf(' '))),
            // A process whose first thread has ended shows as a zombie while its others run on.
            fields.get(0).equals("Z") && field(fields, 20) <= 1,
            field(fields, 4),
            field(fields, 6),
            field(fields, 7),
            field(fields, 14) + field(fields, 15) + field(fields, 16) + field(fields, 17),
            field(fields, 22),
            field(fields, 23)));
  }

  /** Whether a signal, or a debugger, has stopped the process. */
  public static boolean isStopped(long pid) {
    String line = KernelFiles.read(file(pid, "stat"));
    return line.regionMatches(/* ignoreCase= */ true, line.lastIndexOf(')'), ") T", 0, 3);
  }

  /** Its controlling terminal, for a process that can have none but a pseudo-terminal. */
  public Optional<Path> pseudoTerminal() {
    long minor = (terminal & 0xff) | ((terminal >> 12) & 0xfff00);
    return terminal == 0 ? Optional.empty() : Optional.of(Path.of("/dev/pts/" + minor));
  }

  /** Whether this very process still runs. Ids alone are reused. */
  public boolean isAlive() {
    return of(pid).filter(now -> now.startTicks == startTicks && !now.isZombie).isPresent();
  }

  private static long field(List<String> afterName, int number) {
    return Long.parseLong(afterName.get(number - 3));
  }
}
