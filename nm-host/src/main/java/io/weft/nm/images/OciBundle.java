package io.weft.nm.images;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import io.weft.common.security.PrivateFiles;
import io.weft.common.text.PlainText;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.BundlePlan;
import io.weft.proto.Mount;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Writes the folder from which an OCI runtime starts one container, with its user's rights. */
public final class OciBundle {
  private static final String JAVA_HOME = "JAVA_HOME";
  private static final String USUAL_PATH =
      "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  /** The container is on the node's network, and so looks up names as the node does. */
  private static final List<Path> NETWORK_FILES =
      List.of(Path.of("/etc/hosts"), Path.of("/etc/resolv.conf"));

  private static final int LENT_DEPTH = 6;

  private final BundlePlan plan;
  private final Path folder;
  private final UnpackedImage image;
  private final UnixAccount account;
  private final List<Mount> mounts = new ArrayList<>();

  private OciBundle(BundlePlan plan) {
    this.plan = plan;
    this.folder = Path.of(plan.getFolder());
    this.image = new UnpackedImage(Path.of(plan.getImageFolder()));
    this.account = UnixAccount.from(plan.getAccount());
  }

  public static void write(BundlePlan plan) throws IOException {
    new OciBundle(plan).write();
  }

  /** At the same path inside as on the node. */
  public static Mount mountOf(Path path, boolean writable) {
    return mount(path, path, writable);
  }

  static Mount mount(Path source, Path target, boolean writable) {
    return Mount.newBuilder()
        .setSource(source.toString())
        .setTarget(target.toString())
        .setWritable(writable)
        .build();
  }

  private void write() throws IOException {
    PrivateFiles.createFolders(folder);
    Path work = Path.of(plan.getWorkFolder());
    Map<String, String> variables = new TreeMap<>(plan.getInheritedMap());
    variables.put("PATH", USUAL_PATH);
    variables.putAll(image.variables());
    if (!plan.getJavaHome().isEmpty() && !variables.containsKey(JAVA_HOME)) {
      Path java = Path.of(plan.getJavaHome()).toRealPath();
      variables.put(JAVA_HOME, java.toString());
      variables.merge("PATH", ":" + java.resolve("bin"), String::concat);
      lend(java);
    }
    variables.putAll(plan.getVariablesMap());
    for (String path : plan.getLentList()) {
      lend(Path.of(path));
    }
    mounts.add(mount(work.resolve("tmp"), Path.of("/tmp"), true));
    mounts.add(mount(work.resolve("tmp"), Path.of("/var/tmp"), true));
    NETWORK_FILES.stream().filter(Files::exists).forEach(file -> mounts.add(mountOf(file, false)));
    nameAccount(variables.getOrDefault("HOME", "/"));
    for (Mount requested : plan.getRequestedList()) {
      mounts.add(permitted(requested));
    }
    mounts.addAll(plan.getOwnList());

    Path rootPath = folder.resolve("rootfs");
    RootFolder root = new RootFolder(image.files(), rootPath);
    // Outer ones first, since they hide the image's links from those within them.
    mounts.sort(Comparator.comparingInt(mount -> Path.of(mount.getTarget()).getNameCount()));
    for (Mount mount : mounts) {
      root.mount(mount);
    }
    if (plan.getGpusCount() > 0) {
      CdiDevices.find(plan.getCdiFoldersList(), plan.getGpusList()).addTo(root, variables);
    }
    OciConfig config =
        new OciConfig(
            account,
            rootPath,
            root.build(),
            work,
            variables,
            plan.getCommandList(),
            plan.getForCrun());
    Files.write(folder.resolve("config.json"), config.toJson());
    Files.writeString(
        folder.resolve("variables"), Joiner.on('\0').withKeyValueSeparator('=').join(variables));
  }

  /** Java and configuration folders are often made of links to files elsewhere. */
  private void lend(Path path) throws IOException {
    if (!Files.isReadable(path)) {
      return;
    }
    mounts.add(mountOf(path, false));
    Path real = path.toRealPath();
    Files.walkFileTree(
        real,
        Set.of(),
        LENT_DEPTH,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            if (attributes.isSymbolicLink() && Files.isReadable(file)) {
              Path inside = path.resolve(real.relativize(file));
              Path target = inside.resolveSibling(Files.readSymbolicLink(file)).normalize();
              if (!target.startsWith(path) && !path.startsWith(target)) {
                mounts.add(mount(file.toRealPath(), target, false));
              }
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException closed) {
            return FileVisitResult.CONTINUE;
          }
        });
  }

  /** Hadoop, Python and ssh all fail under an id that has no name. */
  private void nameAccount(String home) throws IOException {
    String name = account.name();
    String shown = home.matches("[^:\\n]+") ? home : "/";
    long uid = account.uid();
    long gid = account.gid();
    addEntry("passwd", uid, "%s:x:%d:%d::%s:/bin/sh".formatted(name, uid, gid, shown));
    addEntry("group", gid, "%s:x:%d:".formatted(name, gid));
  }

  private void addEntry(String database, long id, String entry) throws IOException {
    Pattern clash = Pattern.compile(Pattern.quote(account.name()) + ":|[^:]*:[^:]*:" + id + ":");
    Path file = Files.writeString(folder.resolve(database), entry + "\n");
    List<String> others =
        image.linesInEtc(database).stream()
            .filter(line -> !clash.matcher(line).lookingAt())
            .toList();
    Files.write(file, others, ISO_8859_1, StandardOpenOption.APPEND);
    mounts.add(mount(file, Path.of("/etc", database), false));
  }

  /**
   * What counts is where the source's links lead. A relative one is among the container's files.
   */
  private Mount permitted(Mount requested) throws IOException {
    String named = PlainText.oneLine(requested.getSource());
    Path source;
    try {
      source = Path.of(plan.getWorkFolder()).resolve(requested.getSource()).toRealPath();
    } catch (IOException e) {
      throw new IOException(named + " cannot be mounted: " + FailureMessages.reason(e), e);
    }
    List<Mount> around = new ArrayList<>();
    for (Mount allowed : Iterables.concat(plan.getAllowedList(), plan.getOwnList())) {
      Path top = Path.of(allowed.getSource());
      if (Files.exists(top) && source.startsWith(top.toRealPath())) {
        around.add(allowed);
      }
    }
    if (around.stream().anyMatch(allowed -> allowed.getWritable() || !requested.getWritable())) {
      return requested.toBuilder().setSource(source.toString()).build();
    }
    String leads =
        source.equals(Path.of(requested.getSource()))
            ? ""
            : ", which leads to " + PlainText.oneLine(source.toString()) + ",";
    throw new IOException(
        "%s%s %s. The node's operator can change that in %s"
            .formatted(
                named,
                leads,
                around.isEmpty() ? "may not be mounted" : "may be mounted only to be read",
                ImageKeys.MOUNTS.name()));
  }
}
