package io.weft.system.mapreduce.tape;

import java.net.URI;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** A file system that weft knows nothing of: local files, under the scheme {@code tape}. */
public final class TapeFileSystem extends RawLocalFileSystem {
  @Override
  public String getScheme() {
    return "tape";
  }

  @Override
  public URI getUri() {
    return URI.create("tape:///");
  }
}
