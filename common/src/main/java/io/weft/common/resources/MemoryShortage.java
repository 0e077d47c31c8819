package io.weft.common.resources;

import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import java.util.Optional;
import java.util.regex.Pattern;

/** How a container ran out of memory. */
public enum MemoryShortage {
  /** Its node killed it, or one of its processes. */
  KILLED("was killed for memory"),
  /** Direct buffers count too, since their limit is the heap's size. */
  HEAP("ran out of heap");

  /** With which weft's JVMs exit for want of heap, as -XX:+ExitOnOutOfMemoryError does. */
  public static final int JVM_EXIT_CODE = 3;

  /** Leaves out the errors that no memory cures, such as too many threads or too long an array. */
  private static final Pattern OUT_OF_HEAP =
      Pattern.compile(
          "OutOfMemoryError: (?:Java heap space|GC overhead|Cannot reserve|Direct buffer)"
              + "|OutOfDirectMemoryError");

  private static final Pattern HEAP_SIZE = Pattern.compile("(?:-Xmx|-XX:MaxHeapSize=)\\d");

  private final String description;

  MemoryShortage(String description) {
    this.description = description;
  }

  /** Of any command, by its node's verdict or else the end of its stderr. */
  public static Optional<MemoryShortage> of(ContainerExit exit) {
    return switch (exit.getReason()) {
      case MEMORY_LIMIT, VIRTUAL_MEMORY_LIMIT -> Optional.of(KILLED);
      case EXITED -> exit.getExitCode() == 0 ? Optional.empty() : in(exit.getDiagnostics());
      default -> Optional.empty();
    };
  }

  /** Of one of weft's own JVMs, whose exit code tells even if it had no heap left to say so. */
  public static Optional<MemoryShortage> ofJvm(ContainerExit exit) {
    boolean saysSo = exit.getReason() == ExitReason.EXITED && exit.getExitCode() == JVM_EXIT_CODE;
    return saysSo ? Optional.of(HEAP) : of(exit);
  }

  /** Looks at the text of an exception, or at what a JVM printed as it died. */
  public static Optional<MemoryShortage> in(String error) {
    return OUT_OF_HEAP.matcher(error).find() ? Optional.of(HEAP) : Optional.empty();
  }

  /** Whether these options give the heap a size that does not follow its container's. */
  public static boolean fixesHeap(String jvmOptions) {
    return HEAP_SIZE.matcher(jvmOptions).find();
  }

  /** Such as "ran out of heap in a container of 1 GiB". */
  public String describe(long containerMb) {
    return description + " in a container of " + Sizes.ofMebibytes(containerMb);
  }
}
