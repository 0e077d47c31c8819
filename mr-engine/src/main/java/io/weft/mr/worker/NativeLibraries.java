package io.weft.mr.worker;

import io.weft.mr.counters.OwnProcess;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Notices a job's native library, which the JVM lets only one class loader have. */
final class NativeLibraries {
  /** The codecs' own, and the system's, which the JDK loads when it first needs them. */
  private static final Pattern SHARED =
      Pattern.compile("libsnappyjava|liblz4-java|libhadoop|^(/usr)?/lib.*(\\.so\\.\\d|/gconv/)");

  private long knownBytes = OwnProcess.memory().libraryBytes();
  private final Set<String> known = new HashSet<>(OwnProcess.libraries());

  /** One that the job has loaded since the last call. */
  Optional<String> findNew() {
    long bytes = OwnProcess.memory().libraryBytes();
    if (bytes == knownBytes) {
      return Optional.empty();
    }
    knownBytes = bytes;
    return OwnProcess.libraries().stream()
        .filter(known::add)
        .filter(library -> !library.startsWith(System.getProperty("java.home")))
        .filter(library -> !SHARED.matcher(library).find())
        .findFirst();
  }
}
