package io.weft.common.containers;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** The archives that a node unpacks. As on YARN, it knows them by the ends of their names. */
public enum ArchiveKind {
  ZIP,
  TAR;

  private static final List<String> ZIP_ENDINGS = List.of(".zip", ".jar");
  private static final List<String> TAR_ENDINGS =
      List.of(
          ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst", ".tzst");

  public static Optional<ArchiveKind> of(String fileName) {
    String name = fileName.toLowerCase(Locale.ROOT);
    if (ZIP_ENDINGS.stream().anyMatch(name::endsWith)) {
      return Optional.of(ZIP);
    }
    return TAR_ENDINGS.stream().anyMatch(name::endsWith) ? Optional.of(TAR) : Optional.empty();
  }

  public static List<String> endings() {
    return Stream.concat(ZIP_ENDINGS.stream(), TAR_ENDINGS.stream()).toList();
  }
}
