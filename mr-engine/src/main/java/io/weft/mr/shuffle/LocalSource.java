package io.weft.mr.shuffle;

import io.weft.mr.runs.BlockReader;
import io.weft.mr.runs.MapOutputFile;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads map output of the reducer's own node straight from its files. */
final class LocalSource implements OutputSource {
  private final List<Path> folders;
  private final int partition;
  private volatile @Nullable FileChannel open;

  LocalSource(List<Path> folders, int partition) {
    this.folders = folders;
    this.partition = partition;
  }

  @Override
  public Segment next(MapOutputLocation output) throws IOException {
    close();
    String name = MapOutputFile.relativePath(output.attempt().toString());
    Path file =
        folders.stream()
            .map(folder -> folder.resolve(name))
            .filter(Files::exists)
            .findFirst()
            .orElseThrow(() -> new LostException("The file is gone."));
    FileChannel channel = FileChannel.open(file);
    open = channel;
    return new Segment(
        MapOutputFile.readIndex(channel, partition, "The file"),
        Optional.of(file),
        run ->
            new BlockReader(
                Channels.newInputStream(channel.position(run.offset())), run, "The file"));
  }

  @Override
  public void close() throws IOException {
    FileChannel channel = open;
    if (channel != null) {
      channel.close();
    }
  }
}
