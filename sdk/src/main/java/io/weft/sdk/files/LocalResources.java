package io.weft.sdk.files;

import io.weft.proto.LocalResource;
import org.apache.hadoop.fs.FileStatus;

/** Describes shared files for a launch. */
public final class LocalResources {
  private LocalResources() {}

  /** The file as it is now, private to the application, linked under that name. */
  public static LocalResource.Builder describe(FileStatus file, String linkName) {
    return LocalResource.newBuilder()
        .setUri(file.getPath().toUri().toString())
        .setLinkName(linkName)
        .setSizeBytes(file.getLen())
        .setModifiedAtMs(file.getModificationTime());
  }
}
