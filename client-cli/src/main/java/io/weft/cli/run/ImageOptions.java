package io.weft.cli.run;

import io.weft.common.errors.WeftException;
import io.weft.common.images.ImageReference;
import io.weft.common.images.MountParser;
import io.weft.common.images.RegistryLogins;
import io.weft.proto.Image;
import io.weft.proto.shell.ShellJob;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code weft run} that put the command in an image. */
final class ImageOptions {
  @Option(
      names = "--image",
      paramLabel = "REF",
      description = "Run in this image: a registry's reference, or oci:PATH:TAG.")
  private @Nullable String image;

  @Option(
      names = "--mount",
      paramLabel = "PATH[:TARGET][:rw]",
      description = "Show a folder of the node in the image, read-only unless :rw follows.")
  private List<String> mounts = new ArrayList<>();

  /** The job's launch must end with the command. */
  void addTo(ShellJob.Builder job, List<String> command) {
    if (image == null) {
      if (!mounts.isEmpty()) {
        throw WeftException.invalidRequest(
            "--mount needs --image. Without one, the command sees all of the node's folders.");
      }
      return;
    }
    ImageReference reference = ImageReference.parse(withAbsoluteFolder(image));
    Image.Builder chosen =
        Image.newBuilder().setReference(reference.toString()).setInnerWords(command.size());
    mounts.forEach(mount -> chosen.addMounts(MountParser.parse(mount, false)));
    if (!reference.isInFolder()) {
      loginFiles()
          .flatMap(file -> login(file, reference).stream())
          .findFirst()
          .ifPresent(chosen::setLogin);
    }
    job.setLaunch(job.getLaunch().toBuilder().setImage(chosen));
  }

  private static String withAbsoluteFolder(String reference) {
    String prefix = ImageReference.FOLDER_PREFIX;
    return reference.startsWith(prefix) && !reference.startsWith(prefix + "/")
        ? prefix + Path.of("").toAbsolutePath() + "/" + reference.substring(prefix.length())
        : reference;
  }

  /** Where skopeo, Podman and Docker keep them. */
  private static Stream<Path> loginFiles() {
    return Stream.of(
            below("REGISTRY_AUTH_FILE", ""),
            below("XDG_RUNTIME_DIR", "containers/auth.json"),
            below("XDG_CONFIG_HOME", "containers/auth.json"),
            below("HOME", ".config/containers/auth.json"),
            below("DOCKER_CONFIG", "config.json"),
            below("HOME", ".docker/config.json"))
        .flatMap(Optional::stream)
        .filter(Files::isReadable);
  }

  private static Optional<Path> below(String variable, String file) {
    return Optional.ofNullable(System.getenv(variable))
        .filter(path -> !path.isEmpty())
        .map(path -> Path.of(path, file));
  }

  private static Optional<String> login(Path file, ImageReference image) {
    try (InputStream logins = Files.newInputStream(file)) {
      return RegistryLogins.find(logins, image);
    } catch (IOException e) {
      throw WeftException.invalidRequest(
          "Cannot read " + file + ": " + e.getMessage() + ". Mend it or remove it.");
    }
  }
}
