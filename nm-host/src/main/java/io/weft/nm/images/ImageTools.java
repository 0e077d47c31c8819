package io.weft.nm.images;

import com.google.common.base.Splitter;
import io.weft.common.config.Settings;
import io.weft.nm.accounts.AccountResolver;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.FailureMessages;
import io.weft.nm.system.SystemPrograms;
import io.weft.proto.ImageSupport;
import io.weft.proto.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a node has found out about the programs that images need.
 *
 * @param mounts what every container needs of the node to start
 * @param detail which runtime it uses, or why it has none
 */
public record ImageTools(Optional<OciRuntime> runtime, List<Mount> mounts, String detail) {
  /** Debian has runc in sbin, which is not on an ordinary user's path. */
  static final String SEARCH_PATH =
      System.getenv().getOrDefault("PATH", "/usr/bin:/bin") + ":/usr/local/sbin:/usr/sbin";

  private static final List<String> PROGRAMS = List.of("skopeo", "umoci", "perl");
  private static final Duration TRIAL_LIMIT = Duration.ofSeconds(30);

  /** Holds the account's trial in a folder of its own making, which the node need not touch. */
  private static final String TRIAL =
      """
      folder=$(mktemp -d) || exit
      cd "$folder" && mkdir rootfs && cat >config.json && "$@"
      status=$?
      rm -r "$folder"
      exit $status
      """;

  /** Only a trial shows whether the kernel lets an ordinary account make a container. Blocks. */
  public static ImageTools find(Settings settings, AccountResolver accounts) {
    List<String> runtimes = settings.get(ImageKeys.RUNTIMES);
    if (runtimes.isEmpty() || runtimes.equals(List.of("none"))) {
      return unavailable(ImageKeys.RUNTIMES.name() + " names no runtime");
    }
    List<Path> installed = runtimes.stream().flatMap(name -> locate(name).stream()).toList();
    List<String> missing = new ArrayList<>(PROGRAMS);
    missing.removeIf(name -> locate(name).isPresent());
    if (installed.isEmpty()) {
      missing.add(String.join(" or ", runtimes));
    }
    if (!missing.isEmpty()) {
      return unavailable("install " + String.join(", ", missing) + ", and restart the node");
    }
    if (!PerlScripts.knowThisMachine()) {
      return unavailable("weft runs none on " + System.getProperty("os.arch"));
    }
    try {
      return firstThatWorks(installed, accounts.nobody().orElse(UnixAccount.OWN));
    } catch (IOException e) {
      return unavailable(FailureMessages.describe(e).lines().findFirst().orElse("a trial failed"));
    }
  }

  private static ImageTools firstThatWorks(List<Path> programs, UnixAccount account)
      throws IOException {
    List<Mount> perl = PerlScripts.mountsOf(locate("perl").orElseThrow());
    List<String> failures = new ArrayList<>();
    for (Path program : programs) {
      OciRuntime runtime = new OciRuntime(program);
      SystemPrograms.Result trial = tryOut(runtime, perl, account);
      if (trial.exitCode() == 0) {
        return new ImageTools(Optional.of(runtime), perl, "run by " + program);
      }
      String said = trial.output().lines().findFirst().orElse("exit code " + trial.exitCode());
      failures.add(program + " failed a trial: " + OciRuntime.message(said));
    }
    return unavailable(String.join("; ", failures));
  }

  public ImageSupport toProto() {
    return ImageSupport.newBuilder().setAvailable(runtime.isPresent()).setDetail(detail).build();
  }

  public OciRuntime require() throws NoRuntimeException {
    return runtime.orElseThrow(
        () -> new NoRuntimeException("On this node, images are " + detail + "."));
  }

  private static ImageTools unavailable(String reason) {
    return new ImageTools(Optional.empty(), List.of(), "not available (" + reason + ")");
  }

  private static Optional<Path> locate(String program) {
    return Splitter.on(':')
        .splitToStream(SEARCH_PATH)
        .map(folder -> Path.of(folder).resolve(program))
        .filter(path -> path.isAbsolute() && Files.isExecutable(path))
        .findFirst();
  }

  /** With the node's own files for an image. An old runtime would skip the options of a mount. */
  private static SystemPrograms.Result tryOut(
      OciRuntime runtime, List<Mount> perl, UnixAccount account) throws IOException {
    List<Mount> mounts = new ArrayList<>(perl);
    Stream.of("/bin", "/lib", "/lib64", "/tmp", "/usr")
        .map(Path::of)
        .filter(Files::exists)
        .forEach(folder -> mounts.add(OciBundle.mountOf(folder, false)));
    OciConfig config =
        new OciConfig(
            account,
            Path.of("rootfs"),
            mounts,
            Path.of("/"),
            Map.of(),
            List.of("/bin/sh", "-c", "[ ! -w /tmp ] || { echo it is too old; exit 1; }"),
            runtime.isCrun());
    List<String> command = new ArrayList<>(List.of("env", "-i", "PATH=" + SEARCH_PATH));
    command.addAll(account.commandPrefix());
    command.addAll(List.of("/bin/sh", "-c", TRIAL, "trial"));
    command.addAll(runtime.start(Path.of("."), "weft-trial", account));
    return SystemPrograms.run(command, config.toJson(), TRIAL_LIMIT);
  }
}
