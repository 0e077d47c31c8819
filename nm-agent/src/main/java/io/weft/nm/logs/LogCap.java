package io.weft.nm.logs;

import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.containers.CutMark;
import io.weft.common.ids.ContainerId;
import io.weft.common.resources.Sizes;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.files.LogFiles;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/** Holds a container's logs to a total. The largest are cut, so a flood spares the other files. */
public record LogCap(long bytes) {
  public static LogCap from(Settings settings) {
    return new LogCap(settings.get(LogKeys.MAX_MB) * Sizes.MEBIBYTE);
  }

  /** The end of a log that has been cut. */
  ByteString mark() {
    return CutMark.because(
        "the container's logs passed %s (%s)"
            .formatted(Sizes.ofBytes(bytes), LogKeys.MAX_MB.name()));
  }

  public void enforce(ContainerId container, Path folder) throws IOException {
    List<LogFile> smallestFirst =
        LogFiles.list(container, folder).stream()
            .sorted(Comparator.comparingLong(LogFile::getSizeBytes))
            .toList();
    long unspentBytes = bytes;
    for (int i = 0; i < smallestFirst.size(); i++) {
      LogFile log = smallestFirst.get(i);
      long shareBytes = unspentBytes / (smallestFirst.size() - i);
      if (log.getSizeBytes() > shareBytes) {
        cut(folder, log.getName(), shareBytes);
      }
      unspentBytes -= Math.min(log.getSizeBytes(), shareBytes);
    }
  }

  private void cut(Path folder, String name, long sizeBytes) throws IOException {
    ByteString mark = mark();
    try (FileChannel log = OwnedFiles.openToChange(folder, name)) {
      log.truncate(sizeBytes);
      log.write(mark.asReadOnlyByteBuffer(), Math.max(0, sizeBytes - mark.size()));
    }
  }
}
