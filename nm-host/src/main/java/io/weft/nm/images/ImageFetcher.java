package io.weft.nm.images;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import com.google.common.io.MoreFiles;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.images.ImageReference;
import io.weft.common.security.PrivateFiles;
import io.weft.common.text.PlainText;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.Folders;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.proto.ImageSource;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Has skopeo fetch one image and umoci unpack it, with the rights of this process. */
public final class ImageFetcher {
  /** Stops a fetch that has grown too large. */
  public interface SizeCheck {
    void check(long bytes, long entries) throws IOException;
  }

  /** Shorter than an ApplicationMaster waits for its answer. */
  private static final String RESOLVE_TIMEOUT = "--command-timeout=25s";

  private static final Path SIGNATURE_POLICY = Path.of("/etc/containers/policy.json");
  private static final long WATCH_INTERVAL_MS = 200;
  private static final int WATCHES_PER_COUNT = 50;
  private static final int BLOCK_BYTES = 4096;
  private static final int MAX_MESSAGE_CHARS = 1000;
  private static final Map<String, String> ARCHITECTURES = Map.of("aarch64", "arm64");

  private final ImageSource source;
  private final ImageReference reference;
  private final Path folder;
  private final Path scratch;
  private final SizeCheck limits;

  private ImageFetcher(ImageSource source, Path folder, SizeCheck limits) throws IOException {
    this.source = source;
    this.reference = ImageReference.parse(source.getImage().getReference());
    this.folder = folder;
    this.scratch = PrivateFiles.createFolders(folder.resolve("scratch"));
    this.limits = limits;
  }

  /** The digest that the reference's tag stands for. */
  public static String resolve(ImageSource source) throws IOException {
    ImageReference reference = ImageReference.parse(source.getImage().getReference());
    if (reference.isInFolder()) {
      return new OciLayout(reference.folder()).digestOf(reference.tag());
    }
    Path folder = Files.createTempDirectory("weft-image");
    try {
      ImageFetcher fetcher = new ImageFetcher(source, folder, (bytes, entries) -> {});
      List<String> command =
          new ArrayList<>(List.of("skopeo", RESOLVE_TIMEOUT, "inspect", "--raw"));
      command.addAll(fetcher.inRegistry("--"));
      return "sha256:" + MoreFiles.asByteSource(fetcher.run(command)).hash(Hashing.sha256());
    } finally {
      MoreFiles.deleteRecursively(folder);
    }
  }

  /**
   * Returns about how much of the disk the image takes.
   *
   * @param source names a digest
   * @param target stays closed to others until nothing in it is setuid or can be written by them
   */
  public static long fetch(ImageSource source, Path target, SizeCheck limits) throws IOException {
    ImageFetcher fetcher = new ImageFetcher(source, PrivateFiles.createFolders(target), limits);
    UnpackedImage image = new UnpackedImage(target);
    Files.copy(fetcher.download().configuration(), image.configuration());
    requireOwnArchitecture(image);
    fetcher.run(
        List.of("umoci", "raw", "unpack", "--rootless", "--image=download:image", "../rootfs"));
    if (!Files.isDirectory(image.files(), NOFOLLOW_LINKS)) {
      throw new IOException("its root is not a folder");
    }
    fetcher.run(List.of("chmod", "-R", "u+rwX,go=u,go-w,a-st", "../rootfs", "../config.json"));
    MoreFiles.deleteRecursively(fetcher.scratch);
    long bytes = fetcher.measure();
    Folders.setMode(target, "rwxr-xr-x");
    return bytes;
  }

  private OciLayout download() throws IOException {
    List<String> command = new ArrayList<>(List.of("skopeo", "--tmpdir=" + scratch));
    if (!Files.exists(SIGNATURE_POLICY)) {
      command.add("--insecure-policy");
    }
    command.addAll(List.of("copy", "--quiet", "--remove-signatures", "--retry-times=2"));
    if (reference.isInFolder()) {
      new OciLayout(reference.folder()).select(reference.digest(), scratch.resolve("view"));
      command.add("oci:view");
    } else {
      command.addAll(inRegistry("--src-"));
    }
    command.add("oci:download:image");
    run(command);
    return new OciLayout(scratch.resolve("download"));
  }

  /** The login goes into a file, since every account can read a command line. */
  private List<String> inRegistry(String optionPrefix) throws IOException {
    String login = source.getImage().getLogin();
    Map<String, ?> logins =
        login.isEmpty() ? Map.of() : Map.of(reference.registry(), Map.of("auth", login));
    Path file = scratch.resolve("logins.json");
    Files.write(file, new ObjectMapper().writeValueAsBytes(Map.of("auths", logins)));
    return List.of(
        optionPrefix + "authfile=" + file,
        optionPrefix + "tls-verify=" + !source.getPlainHttp(),
        "docker://" + reference);
  }

  private static void requireOwnArchitecture(UnpackedImage image) throws IOException {
    String java = System.getProperty("os.arch");
    String own = ARCHITECTURES.getOrDefault(java, java);
    String wanted = OciLayout.read(image.configuration()).path("architecture").asText();
    if (!wanted.isEmpty() && !wanted.equals(own)) {
      throw new IOException(
          "it is built for %s, and the node is %s"
              .formatted(PlainText.oneLine(PlainText.shortened(wanted, 50)), own));
    }
  }

  /** Returns the file that has the program's stdout. */
  @CanIgnoreReturnValue
  private Path run(List<String> command) throws IOException {
    List<String> words = new ArrayList<>(List.of("setpriv", "--no-new-privs", "--pdeathsig=KILL"));
    if (UnixAccount.OWN.isRoot()) {
      words.addAll(List.of("--bounding-set=-all", "--inh-caps=-all"));
    }
    words.addAll(command);
    Path output = scratch.resolve("stdout");
    Path errors = scratch.resolve("stderr");
    ProcessBuilder builder = new ProcessBuilder(words).directory(scratch.toFile());
    builder.environment().keySet().retainAll(Set.of("PATH"));
    builder.environment().putAll(source.getProxiesMap());
    builder.environment().put("HOME", scratch.toString());
    Process process =
        builder.redirectOutput(output.toFile()).redirectError(errors.toFile()).start();
    try {
      process.getOutputStream().close();
      watch(process);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the node is shutting down");
    } finally {
      process.destroyForcibly().onExit().join();
    }
    if (process.exitValue() != 0) {
      throw new IOException(command.get(0) + " says: " + lastMessage(errors));
    }
    return output;
  }

  /** Counting files takes long, while the kernel counts for nothing what a program has written. */
  private void watch(Process process) throws IOException, InterruptedException {
    Path traffic = ProcessStatus.file(process.pid(), "io");
    String seen = "";
    long stalledMs = 0;
    for (int watches = 1; !process.waitFor(WATCH_INTERVAL_MS, TimeUnit.MILLISECONDS); watches++) {
      limits.check(KernelFiles.field(traffic, "wchar:").orElse(0L), 0);
      if (watches % WATCHES_PER_COUNT == 0) {
        measure();
      }
      String current = KernelFiles.read(traffic);
      stalledMs = current.equals(seen) ? stalledMs + WATCH_INTERVAL_MS : 0;
      seen = current;
      if (stalledMs > source.getStallTimeoutMs()) {
        throw new IOException("nothing arrived for " + source.getStallTimeoutMs() + " ms");
      }
    }
  }

  @CanIgnoreReturnValue
  private long measure() throws IOException {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    // Some images are mostly hard links to one program.
    Set<Integer> counted = new HashSet<>();
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path inner, BasicFileAttributes attributes) {
            sizes.accept(0);
            return inner.equals(scratch) ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            sizes.accept(counted.add(attributes.fileKey().hashCode()) ? attributes.size() : 0);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException beingUnpacked) {
            return FileVisitResult.CONTINUE;
          }
        });
    limits.check(sizes.getSum(), sizes.getCount());
    return sizes.getSum() + sizes.getCount() * BLOCK_BYTES;
  }

  private static String lastMessage(Path errors) throws IOException {
    long start = Math.max(0, Files.size(errors) - 8L * MAX_MESSAGE_CHARS);
    String text =
        MoreFiles.asByteSource(errors).slice(start, Long.MAX_VALUE).asCharSource(UTF_8).read();
    String line = text.strip().lines().reduce("it failed", (earlier, later) -> later);
    return PlainText.oneLine(PlainText.shortened(OciRuntime.message(line), MAX_MESSAGE_CHARS));
  }
}
