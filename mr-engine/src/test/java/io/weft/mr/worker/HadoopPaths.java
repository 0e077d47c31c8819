package io.weft.mr.worker;

import java.io.File;
import org.apache.hadoop.fs.Path;

final class HadoopPaths {
  private HadoopPaths() {}

  static Path of(File file) {
    return new Path(file.toURI());
  }
}
