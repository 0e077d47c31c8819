package io.weft.bridge.services;

import com.google.common.base.Splitter;
import io.weft.common.ids.ApplicationId;
import io.weft.nm.localization.DiskLocalizer;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.Folders;
import io.weft.proto.ServiceSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.yarn.server.api.AuxiliaryLocalPathHandler;

/**
 * A node's local folders as YARN lays them out. They are the service's own folders, in which {@code
 * usercache/USER/appcache/APPLICATION} is a link to that application's folder on the same disk.
 */
final class YarnLocalFolders implements AuxiliaryLocalPathHandler {
  private static final String USERS = "usercache";
  private static final String APPLICATIONS = "appcache";

  private static final String OWN_FOLDERS = "weft.service.own-folders";

  private final LocalDirAllocator allocator = new LocalDirAllocator(OWN_FOLDERS);
  private final Configuration configuration = new Configuration();
  private final List<ServiceSetup.Disk> disks;

  YarnLocalFolders(List<ServiceSetup.Disk> disks) {
    this.disks = disks;
    configuration.setStrings(OWN_FOLDERS, ownFolders().toArray(String[]::new));
  }

  /**
   * For YARN's key. Spark's service refuses an executor whose files are not really below one of
   * these, so the folders that the links lead to are there too.
   */
  String commaSeparated() {
    Stream<String> linkedTo =
        disks.stream()
            .map(disk -> DiskLocalizer.applicationsFolder(Path.of(disk.getRoot())).toString());
    return Stream.concat(ownFolders(), linkedTo).collect(Collectors.joining(","));
  }

  /** With the user of each. */
  Map<ApplicationId, String> linkedApplications() throws IOException {
    Map<ApplicationId, String> users = new HashMap<>();
    for (Path user : Folders.children(Path.of(disks.get(0).getOwnFolder(), USERS))) {
      for (Path link : Folders.children(user.resolve(APPLICATIONS))) {
        users.put(
            ApplicationId.parse(link.getFileName().toString()), user.getFileName().toString());
      }
    }
    return users;
  }

  void link(String user, ApplicationId application) {
    for (ServiceSetup.Disk disk : disks) {
      Path link = linkOn(disk, user, application);
      if (!Files.isSymbolicLink(link)) {
        Path target = DiskLocalizer.sharedFolder(Path.of(disk.getRoot()), application);
        BlockingThreads.attempt(
            "make " + link,
            () -> {
              Files.createDirectories(Folders.parent(link));
              Files.createSymbolicLink(link, target);
            });
      }
    }
  }

  void unlink(String user, ApplicationId application) throws IOException {
    for (ServiceSetup.Disk disk : disks) {
      Files.deleteIfExists(linkOn(disk, user, application));
    }
  }

  @Override
  public org.apache.hadoop.fs.Path getLocalPathForRead(String path) throws IOException {
    return allocator.getLocalPathToRead(confined(path), configuration);
  }

  @Override
  public Iterable<org.apache.hadoop.fs.Path> getAllLocalPathsForRead(String path)
      throws IOException {
    return allocator.getAllLocalPathsToRead(confined(path), configuration);
  }

  @Override
  public org.apache.hadoop.fs.Path getLocalPathForWrite(String path) throws IOException {
    return getLocalPathForWrite(path, LocalDirAllocator.SIZE_UNKNOWN);
  }

  @Override
  public org.apache.hadoop.fs.Path getLocalPathForWrite(String path, long size) throws IOException {
    return allocator.getLocalPathForWrite(confined(path), size, configuration);
  }

  private Stream<String> ownFolders() {
    return disks.stream().map(ServiceSetup.Disk::getOwnFolder);
  }

  /** Shuffle handlers put what a fetcher asks for at the end of its application's folder. */
  private static String confined(String path) throws IOException {
    if (Splitter.on('/').splitToStream(path).anyMatch(".."::equals)) {
      throw new IOException("A path among the local folders may not have '..' in it.");
    }
    return path;
  }

  private static Path linkOn(ServiceSetup.Disk disk, String user, ApplicationId application) {
    return Path.of(disk.getOwnFolder(), USERS, user, APPLICATIONS, application.toString());
  }
}
