package io.weft.sdk.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GrowingFileTest {
  @Test
  void aRecoveryIsAwaitedBeyondThePatienceForAnOutage(@TempDir java.nio.file.Path folder)
      throws IOException {
    FileSystem files = new SlowToRecover();
    Path file = new Path(folder.resolve("journal").toUri());
    files.create(file).close();
    OutputStream closed = OutputStream.nullOutputStream();
    closed.close();
    FSDataOutputStream broken = new FSDataOutputStream(closed, null);

    try (OutputStream out =
        new GrowingFile.Appends(files, file, broken, new WriteRetries(Duration.ZERO))) {
      out.write('x');
    }

    assertThat(folder.resolve("journal")).hasContent("x");
  }

  private static final class SlowToRecover extends FilterFileSystem implements LeaseRecoverable {
    private int timesAsked;

    SlowToRecover() throws IOException {
      super(FileSystem.getLocal(new Configuration()).getRaw());
    }

    @Override
    public boolean recoverLease(Path file) {
      return ++timesAsked > 3;
    }

    @Override
    public boolean isFileClosed(Path file) {
      return timesAsked > 3;
    }
  }
}
