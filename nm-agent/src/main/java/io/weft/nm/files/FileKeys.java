package io.weft.nm.files;

import io.weft.common.config.Key;

/** Limits on what a node fetches. */
public final class FileKeys {
  public static final Key<Long> MAX_UNPACKED_MB =
      Key.amount(
          "weft.nodemanager.localizer.max-unpacked-mb",
          50 << 10,
          1,
          "The most that one archive or folder may unpack to, in MiB.");

  public static final Key<Integer> MAX_UNPACKED_FILES =
      Key.count(
          "weft.nodemanager.localizer.max-unpacked-files",
          1_000_000,
          1,
          "The most files and folders that one archive or folder may unpack to.");

  private FileKeys() {}
}
