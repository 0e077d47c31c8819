package io.weft.nm.launch;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.config.Settings;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.rpc.ListenerCheck;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.files.UserFiles;
import io.weft.nm.gpus.Gpu;
import io.weft.nm.images.ImageKeys;
import io.weft.nm.images.ImageTools;
import io.weft.nm.images.OciBundle;
import io.weft.nm.images.OciRuntime;
import io.weft.nm.system.Folders;
import io.weft.proto.BundlePlan;
import io.weft.proto.FileTask;
import io.weft.proto.Image;
import io.weft.proto.LaunchDescription;
import io.weft.proto.Mount;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs a command in an image, under an OCI runtime that has only the rights of the user. */
public final class ImageRuntime implements ContainerRuntime {
  /** Of the inherited variables, those that name files of the node's installation. */
  private static final List<String> LENT_VARIABLES =
      List.of(
          ContainerVariables.CLASS_ARCHIVE,
          ContainerVariables.CONF_DIR,
          "HADOOP_CONF_DIR",
          KerberosKeys.CONFIG_VARIABLE);

  private static final Pattern NAMES_NODES_FILES =
      Pattern.compile("HADOOP_\\w+|KRB5_CONFIG|WEFT_(JAVA|CLASS_ARCHIVE|CONF_DIR)");

  private final Supplier<ImageTools> tools;
  private final List<Mount> allowedMounts;
  private final List<String> cdiFolders;
  private final UserFiles files;
  private final TrustedListeners listeners;
  private final Supplier<String> clusterDir;

  public ImageRuntime(
      Settings settings,
      Supplier<ImageTools> tools,
      UserFiles files,
      TrustedListeners listeners,
      Supplier<String> clusterDir) {
    this.tools = tools;
    this.allowedMounts = settings.get(ImageKeys.MOUNTS);
    this.cdiFolders = settings.get(ImageKeys.CDI_FOLDERS);
    this.files = files;
    this.listeners = listeners;
    this.clusterDir = clusterDir;
  }

  /** The image's variables go only into the bundle, so that they act on no program of the node. */
  @Override
  public CommandInvocation prepare(
      CommandInvocation plain, ContainerPlan plan, ContainerFolders folders, List<Gpu> gpus)
      throws IOException {
    Image image = plan.spec().getImage();
    List<String> words = plain.command();
    int wrapperWords = image.getInnerWords() == 0 ? 0 : words.size() - image.getInnerWords();
    BundlePlan.Builder bundle =
        BundlePlan.newBuilder()
            .setFolder(bundleBeside(folders.work()).toString())
            .setImageFolder(folders.image().orElseThrow().toString())
            .setAccount(folders.account().toProto())
            .setWorkFolder(folders.work().toString())
            .addAllCommand(words.subList(wrapperWords, words.size()))
            .addAllRequested(image.getMountsList())
            .addAllAllowed(allowedMounts)
            .addAllCdiFolders(cdiFolders)
            .setForCrun(tools.get().require().isCrun())
            .addAllOwn(tools.get().mounts());
    addVariables(bundle, plain, plan);
    addOwnFolders(bundle, folders);
    if (image.getWithInstallation()) {
      addInstallation(bundle, plain.variables(), plan);
    }
    for (Gpu gpu : gpus) {
      bundle.addGpus(
          BundlePlan.Gpu.newBuilder()
              .setUuid(gpu.uuid().orElse(""))
              .setDevice(gpu.deviceNode().toString()));
    }
    try {
      files.perform(folders.account(), FileTask.newBuilder().setWriteBundle(bundle));
    } catch (IOException e) {
      throw new IOException(
          "Cannot run in %s: %s.".formatted(image.getReference(), e.getMessage()), e);
    }
    List<String> command = new ArrayList<>(words.subList(0, wrapperWords));
    command.addAll(
        tools
            .get()
            .require()
            .start(bundleBeside(folders.work()), nameOf(folders.work()), folders.account()));
    return new CommandInvocation(command, plain.variables(), plain.inherited());
  }

  @Override
  public List<String> enter(
      LaunchDescription launch, long leader, List<String> command, Map<String, String> variables) {
    Path work = Path.of(launch.getWorkFolder());
    return OciRuntime.enter(bundleBeside(work), work, command, variables);
  }

  private static void addVariables(
      BundlePlan.Builder bundle, CommandInvocation plain, ContainerPlan plan) {
    boolean withInstallation = plan.spec().getImage().getWithInstallation();
    plain
        .variables()
        .forEach(
            (name, value) -> {
              if (!plain.inherited().contains(name)) {
                bundle.putVariables(name, value);
              } else if (!name.equals("JAVA_HOME")
                  && (withInstallation || !NAMES_NODES_FILES.matcher(name).matches())) {
                bundle.putInherited(name, value);
              }
            });
    // Neither the account's home nor the link to its TMPDIR is in the image.
    Map<String, String> chosen = plan.spec().getEnvironmentMap();
    bundle.putVariables("HOME", chosen.getOrDefault("HOME", bundle.getWorkFolder()));
    bundle.putVariables("TMPDIR", chosen.getOrDefault("TMPDIR", "/tmp"));
  }

  private static void addOwnFolders(BundlePlan.Builder bundle, ContainerFolders folders) {
    Stream.concat(Stream.of(folders.work(), folders.logs()), folders.shared().stream())
        .forEach(folder -> bundle.addOwn(OciBundle.mountOf(folder, true)));
    Stream.concat(Stream.of(folders.secrets()), folders.resources().stream())
        .forEach(path -> bundle.addOwn(OciBundle.mountOf(path, false)));
  }

  private void addInstallation(
      BundlePlan.Builder bundle, Map<String, String> variables, ContainerPlan plan)
      throws IOException {
    Map<String, String> inherited = bundle.getInheritedMap();
    bundle.setJavaHome(variables.getOrDefault("JAVA_HOME", "")).addLent("/etc/krb5.conf");
    if (inherited.containsKey(ContainerVariables.JAVA)) {
      bundle.addLent(inherited.get(ContainerVariables.JAVA).replaceFirst("/libexec/[^/]*$", ""));
    }
    LENT_VARIABLES.stream()
        .map(name -> inherited.getOrDefault(name, ""))
        .filter(path -> path.startsWith("/"))
        .forEach(bundle::addLent);
    Path trusted = listeners.publish();
    bundle
        .addOwn(OciBundle.mountOf(Folders.parent(trusted), false))
        .putVariables(ListenerCheck.LISTENERS_VARIABLE, trusted.toString());
    // An ApplicationMaster keeps its journal and its history there.
    URI home = ClusterDirectory.of(clusterDir.get()).home(plan.user()).toUri();
    if (plan.grant().getMaster()
        && "file".equals(home.getScheme())
        && Files.isDirectory(Path.of(home.getPath()))) {
      bundle.addOwn(OciBundle.mountOf(Path.of(home.getPath()), true));
    }
  }

  private static Path bundleBeside(Path work) {
    return work.resolveSibling("bundle");
  }

  /** On cgroup v2, runc would take the container's own cgroup for its own if it had that name. */
  private static String nameOf(Path work) {
    return "image-" + Folders.parent(work).getFileName();
  }
}
