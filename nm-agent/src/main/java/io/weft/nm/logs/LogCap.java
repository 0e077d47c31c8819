package io.weft.nm.logs;

import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.containers.LogCutMarker;
import io.weft.common.resources.Sizes;
import io.weft.common.text.PlainText;
import io.weft.nm.accounts.OwnedFiles;
import io.weft.nm.files.LogFiles;
import io.weft.proto.LogFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Holds a container's logs to a total. The largest are cut, so a flood spares the other files. A
 * cut log has its start, a mark, and its end. The mark can stand in only a few places, so that a
 * reader can find it while the log changes.
 */
public record LogCap(long bytes) {
  /** Files past these limits can be neither cut nor kept. */
  public static final String EXCESS =
      "its log folder has over %d files and folders, or is over %d levels deep"
          .formatted(LogFiles.MAX_ENTRIES, LogFiles.MAX_DEPTH);

  private static final int MAX_END_BYTES = 256 << 10;
  private static final int MIN_START_BYTES = 4 << 10;

  public static LogCap from(Settings settings) {
    return new LogCap(settings.get(LogKeys.MAX_MB) * Sizes.MEBIBYTE);
  }

  /** Stands for the part of a log that has been cut out. */
  ByteString mark() {
    return LogCutMarker.because(
        "the container's logs passed %s (%s)"
            .formatted(Sizes.ofBytes(bytes), LogKeys.MAX_MB.name()));
  }

  /** Where the log has its mark, if it has been cut. */
  OptionalLong findMark(LogSource log) throws IOException {
    ByteString mark = mark();
    long size = log.size();
    for (long place : places()) {
      if (place + mark.size() <= size && log.read(place, mark.size()).equals(mark)) {
        return OptionalLong.of(place);
      }
    }
    return OptionalLong.empty();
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
  public static void noteLosses(Path folder, Optional<String> diskFault) throws IOException {
    LogFiles found = LogFiles.scan(folder);
    if (found.isExcessive()) {
      noteLoss(folder, EXCESS);
    } else if (found.unreadable().isPresent()) {
      noteLoss(
          folder,
          "'%s' is not a readable file of its account"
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
    try (FileChannel stderr = OwnedFiles.openToChange(folder, Path.of("stderr"))) {
      ByteBuffer end = ByteBuffer.allocate(note.size());
      stderr.read(end, Math.max(0, stderr.size() - note.size()));
      if (!ByteString.copyFrom(end.flip()).equals(note)) {
        stderr.write(note.asReadOnlyByteBuffer(), stderr.size());
      }
    }
  }

  /** Half the cap, a quarter of it and so on, from the smallest up. */
  private List<Long> places() {
    List<Long> places = new ArrayList<>(List.of(0L));
    for (long place = bytes / 2; place >= MIN_START_BYTES; place /= 2) {
      places.add(1, place);
    }
    return places;
  }

  private void cut(Path folder, String name, long shareBytes) throws IOException {
    ByteString mark = mark();
    int endBytes = (int) Math.min(MAX_END_BYTES, shareBytes / 4);
    long fitting =
        places().stream()
            .filter(place -> place + mark.size() + endBytes <= shareBytes)
            .reduce(0L, Math::max);
    try (FileChannel file = OwnedFiles.openToChange(folder, LogFiles.pathOf(name))) {
      LogSource log = new LogSource.Local(folder, name, file);
      long earlier = findMark(log).orElse(Long.MAX_VALUE);
      long place = Math.min(fitting, earlier);
      long endPlace = place + mark.size();
      if (file.size() <= endPlace + endBytes) {
        return;
      }
      // First, so that no follower sees the log shrink without it.
      file.write(mark.asReadOnlyByteBuffer(), place);
      ByteString earlierEnd =
          earlier == Long.MAX_VALUE ? ByteString.EMPTY : log.read(earlier + mark.size(), endBytes);
      long size = file.size();
      ByteString end = log.read(Math.max(0, size - endBytes), endBytes);
      boolean grew = file.size() != size;
      file.truncate(endPlace + endBytes);
      // A writer that does not append carries on at its old place, behind a hole.
      end = earlierEnd.concat(withoutLeadingZeros(end)).concat(grew ? mark : ByteString.EMPTY);
      end = end.substring(Math.max(0, end.size() - endBytes));
      file.write(end.asReadOnlyByteBuffer(), endPlace + endBytes - end.size());
    }
  }

  private static ByteString withoutLeadingZeros(ByteString bytes) {
    int start = 0;
    while (start < bytes.size() && bytes.byteAt(start) == 0) {
      start++;
    }
    return bytes.substring(start);
  }
}
