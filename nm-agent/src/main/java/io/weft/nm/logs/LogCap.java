package io.weft.nm.logs;

import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.containers.CutMark;
import io.weft.common.ids.ContainerId;
import io.weft.common.logging.PlainText;
import io.weft.common.resources.Sizes;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.files.LogFiles;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Holds a container's logs to a total. The largest are cut, so a flood spares the other files. */
public record LogCap(long bytes) {
  /** Files past these limits can be neither cut nor kept. */
  public static final String EXCESS =
      "its log folder has over %d files and folders, or is over %d levels deep"
          .formatted(LogFiles.MAX_ENTRIES, LogFiles.MAX_DEPTH);

  public static LogCap from(Settings settings) {
    return new LogCap(settings.get(LogKeys.MAX_MB) * Sizes.MEBIBYTE);
  }

  /** The end of a log that has been cut. */
  ByteString mark() {
    return CutMark.because(
        "the container's logs passed %s (%s)"
            .formatted(Sizes.ofBytes(bytes), LogKeys.MAX_MB.name()));
  }

  public void enforce(LogFiles found, Path folder) throws IOException {
    List<LogFile> smallestFirst =
        found.logs().stream().sorted(Comparator.comparingLong(LogFile::getSizeBytes)).toList();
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

  /** Says in stderr what is missing, for a container that has ended and can no longer mend it. */
  public static void noteLosses(ContainerId container, Path folder, Optional<String> diskFault)
      throws IOException {
    LogFiles found = LogFiles.scan(container, folder);
    if (found.isExcessive()) {
      noteLoss(folder, EXCESS);
    } else if (found.unreadable().isPresent()) {
      noteLoss(
          folder,
          "'%s' is not a readable file of its account with a name in the node's encoding"
              .formatted(PlainText.oneLine(found.unreadable().get().toString())));
    }
    if (diskFault.isPresent()) {
      noteLoss(folder, diskFault.get());
    }
  }

  private static void noteLoss(Path folder, String cause) throws IOException {
    ByteString note =
        ByteString.copyFromUtf8(
            "\n[weft: some of this container's logs are not kept, since " + cause + "]\n");
    try (FileChannel stderr = OwnedFiles.openToChange(folder, "stderr")) {
      ByteBuffer end = ByteBuffer.allocate(note.size());
      stderr.read(end, Math.max(0, stderr.size() - note.size()));
      if (!ByteString.copyFrom(end.flip()).equals(note)) {
        stderr.write(note.asReadOnlyByteBuffer(), stderr.size());
      }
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
