package io.weft.cli.run;

import io.weft.cli.frame.FailureHandler;
import io.weft.cli.run.FileOptions.Attachment;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ClusterReport;
import io.weft.proto.LocalResource;
import io.weft.sdk.files.LocalResources;
import io.weft.sdk.files.StagingFolder;
import java.io.File;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A job's files on their way to the nodes. Only a job that has some loads Hadoop's classes. */
final class StagedFiles {
  private final Configuration configuration;
  private final StagingFolder folder;
  private volatile boolean handedOver;

  StagedFiles(ClusterReport cluster, ApplicationId application) {
    this.configuration = SettingsFiles.toHadoop(SettingsFiles.current());
    try {
      this.folder = StagingFolder.create(configuration, cluster, application);
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot make a staging folder in " + cluster.getClusterDir() + " (" + e + ").");
    }
  }

  LocalResource add(Attachment attachment) {
    try {
      return describe(attachment).setType(attachment.type()).build();
    } catch (IOException | IllegalArgumentException e) {
      throw WeftException.invalidRequest(
          "Cannot bring " + attachment.source() + " along (" + e.getMessage() + ").");
    }
  }

  /** The cluster removes the folder of an application that it has accepted, once that has ended. */
  void handOver() {
    handedOver = true;
  }

  void deleteUnlessHandedOver() {
    try {
      if (!handedOver) {
        folder.delete();
      }
    } catch (IOException e) {
      FailureHandler.say("cannot remove " + folder.path() + " (" + e.getMessage() + ").");
    }
  }

  private LocalResource.Builder describe(Attachment attachment) throws IOException {
    if (!attachment.isShared()) {
      return folder.stage(new File(attachment.source()), attachment.linkName());
    }
    Path path = new Path(attachment.source());
    return LocalResources.describe(
        path.getFileSystem(configuration).getFileStatus(path), attachment.linkName());
  }
}
