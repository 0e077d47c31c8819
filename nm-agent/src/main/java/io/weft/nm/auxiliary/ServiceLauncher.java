package io.weft.nm.auxiliary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.security.PrivateFiles;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.files.UserFiles;
import io.weft.nm.health.DiskSet;
import io.weft.nm.state.RecordFolder;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.proto.ServiceProcessRecord;
import io.weft.proto.ServiceSetup;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Starts the processes of auxiliary services, and finds them again after a restart of the node.
 * Each has the folder {@code services/NAME} on every disk. Every method blocks.
 */
public final class ServiceLauncher {
  private static final Set<String> INHERITED = Set.of("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ");

  private final Map<String, ServiceProcessRecord> latest = new ConcurrentHashMap<>();
  private final RecordFolder<ServiceProcessRecord> records;
  private final DiskSet disks;
  private final UserFiles files;
  private final Path logFolder;
  private final String nodeName;

  public ServiceLauncher(StateFolder state, DiskSet disks, UserFiles files, Path logFolder)
      throws IOException {
    this.records = state.records("services", ServiceProcessRecord.parser());
    this.disks = disks;
    this.files = files;
    this.logFolder = logFolder;
    this.nodeName = state.root().getFileName().toString();
    latest.putAll(records.readAll(record -> record.getFoldersCount() > 0));
  }

  /** The services that have been started, and not removed since. */
  Set<String> recorded() {
    return Set.copyOf(latest.keySet());
  }

  /** Lets services read what an application writes in this folder, as YARN does: by its group. */
  void openToServices(Path folder) throws IOException {
    UnixAccount account = files.accounts().forServices();
    if (!account.isOwn()) {
      Files.setAttribute(folder, "unix:gid", (int) account.gid());
      Files.setAttribute(folder, "unix:mode", 02750);
    }
  }

  /** The service's process, if it runs as one that started now would. Any other is ended. */
  Optional<ServiceProcess> adopt(ServiceDefinition service) throws IOException {
    ServiceProcessRecord record = latest.get(service.name());
    if (record == null) {
      return Optional.empty();
    }
    ServiceProcess process = new ServiceProcess(record, logOf(service.name()));
    if (process.isAlive()
        && record.getFingerprint().equals(fingerprint(service))
        && hasEveryDisk(service)) {
      return Optional.of(process);
    }
    process.stop();
    return Optional.empty();
  }

  /** False once a disk has come into use that the running service does not know of. */
  boolean hasEveryDisk(ServiceDefinition service) {
    List<String> known = recordOf(service.name()).getFoldersList();
    return disks.all().stream()
        .filter(disks::isUsable)
        .allMatch(disk -> known.contains(folderOf(service.name(), disk).toString()));
  }

  ServiceProcess launch(ServiceDefinition service) throws IOException {
    String name = service.name();
    ServiceSetup.Builder setup =
        service.setup().toBuilder()
            .addAllDisks(prepareDisks(name))
            .setSeparateAccounts(files.accounts().keepsUsersApart());
    int port = service.portKey().isPresent() ? freePort(recordOf(name).getPort()) : 0;
    service.portKey().ifPresent(key -> setup.putSettings(key, Integer.toString(port)));
    List<String> folders =
        setup.getDisksList().stream().map(ServiceSetup.Disk::getOwnFolder).toList();

    Path log = logOf(name);
    PrivateFiles.createFolders(logFolder);
    if (!Files.exists(log)) {
      Folders.setMode(Files.createFile(log), "rw-------");
    }
    ProcessBuilder builder =
        new ProcessBuilder(command(service))
            .directory(new File(folders.get(0)))
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .redirectErrorStream(true);
    builder.environment().keySet().retainAll(INHERITED);
    Process process = builder.start();
    // A process that was not recorded gets no setup, and ends by itself.
    try (OutputStream input = process.getOutputStream()) {
      ServiceProcessRecord record =
          ServiceProcessRecord.newBuilder()
              .setBoot(KernelFiles.BOOT_ID)
              .setProcess(KernelFiles.read(ProcessStatus.file(process.pid(), "stat")))
              .setFingerprint(fingerprint(service))
              .addAllFolders(folders)
              .setPort(port)
              .build();
      records.write(name, record);
      latest.put(name, record);
      ServiceProcess started = new ServiceProcess(record, log);
      try {
        setup.build().writeDelimitedTo(input);
        input.close();
      } catch (IOException e) {
        throw new IOException(started.lastWords(), e);
      }
      return started;
    }
  }

  /** Ends the service's process, and removes its folders. Its log stays. */
  void remove(String name) throws IOException {
    ServiceProcessRecord record = latest.get(name);
    if (record == null) {
      return;
    }
    new ServiceProcess(record, logOf(name)).stop();
    for (Path disk : disks.all()) {
      if (Files.exists(folderOf(name, disk))) {
        MoreFiles.deleteRecursively(folderOf(name, disk));
      }
    }
    records.delete(name);
    latest.remove(name);
  }

  private ServiceProcessRecord recordOf(String name) {
    return latest.getOrDefault(name, ServiceProcessRecord.getDefaultInstance());
  }

  /** The disk on which the service worked last comes first, since its state is there. */
  private List<ServiceSetup.Disk> prepareDisks(String name) throws IOException {
    List<String> formerFirst = recordOf(name).getFoldersList().stream().limit(1).toList();
    UnixAccount account = files.accounts().forServices();
    List<Path> usable = disks.usable();
    List<ServiceSetup.Disk> prepared = new ArrayList<>();
    for (Path disk : disks.all()) {
      Path folder = folderOf(name, disk);
      // What is on a full disk can still be served.
      if (usable.contains(disk) || Files.isDirectory(folder)) {
        if (Files.exists(folder) && files.accounts().ownerOf(folder).uid() != account.uid()) {
          MoreFiles.deleteRecursively(folder);
        }
        prepared.add(
            ServiceSetup.Disk.newBuilder()
                .setRoot(disk.toString())
                .setOwnFolder(files.createFor(folder, account).toString())
                .build());
      }
    }
    prepared.sort(
        Comparator.comparing((ServiceSetup.Disk disk) -> !usable.contains(Path.of(disk.getRoot())))
            .thenComparing(disk -> !formerFirst.contains(disk.getOwnFolder())));
    return prepared;
  }

  private List<String> command(ServiceDefinition service) throws IOException {
    List<String> command = new ArrayList<>(List.of("setsid"));
    command.addAll(files.accounts().commandPrefixForServices(isClosedToOthers()));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    KerberosKeys.configFile()
        .ifPresent(file -> command.add("-D" + KerberosKeys.CONFIG_PROPERTY + "=" + file));
    command.addAll(List.of("-cp", classPath()));
    command.addAll(service.javaArguments());
    return command;
  }

  /** True of a node whose disks are all in its home, or which is installed in root's. */
  private boolean isClosedToOthers() throws IOException {
    boolean anyDiskOpen = false;
    for (Path disk : disks.all()) {
      anyDiskOpen |= !Folders.isClosedToOthers(disk);
    }
    URL installed = ServiceLauncher.class.getProtectionDomain().getCodeSource().getLocation();
    return !anyDiskOpen || Folders.isClosedToOthers(Path.of(URI.create(installed.toString())));
  }

  /** The daemons' own libraries would hide the versions that Hadoop's classes were built for. */
  private static String classPath() {
    return Splitter.on(':')
        .splitToStream(System.getProperty("java.class.path"))
        .filter(entry -> !entry.contains("/lib/daemon/"))
        .collect(Collectors.joining(":"));
  }

  /** As on YARN, a restart of the node brings new settings and new jars into force. */
  private String fingerprint(ServiceDefinition service) throws IOException {
    ServiceSetup setup = service.setup();
    Hasher hasher =
        Hashing.sha256()
            .newHasher()
            .putString(command(service).toString(), UTF_8)
            .putBytes(setup.toBuilder().clearSettings().build().toByteArray())
            .putString(new TreeMap<>(setup.getSettingsMap()).toString(), UTF_8)
            .putBoolean(files.accounts().keepsUsersApart());
    for (String entry : Splitter.on(':').split(classPath() + ":" + setup.getClassPath())) {
      List<Path> jars =
          entry.endsWith("/*")
              ? Folders.children(Folders.parent(Path.of(entry)))
              : List.of(Path.of(entry));
      jars.stream()
          .filter(Files::isRegularFile)
          .forEach(jar -> hasher.putLong(jar.toFile().lastModified()));
    }
    return hasher.hash().toString();
  }

  /** Applications have been told the former port, so it is kept unless it has been taken. */
  private static int freePort(int former) throws IOException {
    try (ServerSocket probe = new ServerSocket(former)) {
      return probe.getLocalPort();
    } catch (BindException taken) {
      if (former == 0) {
        throw taken;
      }
      return freePort(0);
    }
  }

  private static Path folderOf(String name, Path disk) {
    return disk.resolve("services").resolve(name);
  }

  private Path logOf(String name) {
    return logFolder.resolve(nodeName + "-" + name + ".log");
  }
}
