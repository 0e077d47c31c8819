package io.weft.common.launch;

import io.weft.common.config.Key;
import io.weft.common.errors.WeftException;
import io.weft.common.images.ImageReference;
import io.weft.common.images.MountParser;
import io.weft.common.text.PlainText;
import io.weft.proto.ErrorCode;
import io.weft.proto.Image;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the variables with which YARN's applications ask for Docker. */
public final class YarnImages {
  private static final String TYPE = "YARN_CONTAINER_RUNTIME_TYPE";
  private static final String DOCKER = "YARN_CONTAINER_RUNTIME_DOCKER_";

  /** These would change what runs, so each may have only the value that asks for nothing. */
  private static final Map<String, String> FIXED =
      Map.of(
          DOCKER + "RUN_OVERRIDE_DISABLE", "false",
          DOCKER + "RUN_PRIVILEGED_CONTAINER", "false",
          DOCKER + "CONTAINER_NETWORK", "host",
          DOCKER + "PORTS_MAPPING", "",
          DOCKER + "TMPFS_MOUNTS", "");

  /** On YARN these are mounted to give the user a name, which every image gets here. */
  private static final Set<String> ACCOUNT_FILES = Set.of("/etc/passwd", "/etc/group");

  private YarnImages() {}

  /** Empty if the variables ask for none. */
  public static Optional<Image> from(Map<String, String> environment) {
    String type = value(environment, TYPE);
    if (type.isEmpty() || type.equalsIgnoreCase("default")) {
      return Optional.empty();
    }
    if (!type.equalsIgnoreCase("docker")) {
      throw unsupported(TYPE, type, "Set it to docker or default.");
    }
    FIXED.forEach(
        (name, allowed) -> {
          String given = value(environment, name);
          if (!given.isEmpty() && !given.equalsIgnoreCase(allowed)) {
            throw unsupported(name, given, "Leave it out.");
          }
        });
    String reference = value(environment, DOCKER + "IMAGE");
    if (reference.isEmpty()) {
      throw WeftException.invalidRequest(TYPE + " is docker, but " + DOCKER + "IMAGE is not set.");
    }
    Image.Builder image =
        Image.newBuilder()
            .setReference(ImageReference.parse(reference).toString())
            .setLoginsUri(value(environment, DOCKER + "CLIENT_CONFIG"))
            .setWithInstallation(true);
    Key.splitAtCommas(value(environment, DOCKER + "MOUNTS")).stream()
        .map(mount -> MountParser.parse(withoutPropagation(mount), true))
        .filter(
            mount ->
                !(ACCOUNT_FILES.contains(mount.getSource())
                    && mount.getSource().equals(mount.getTarget())))
        .forEach(image::addMounts);
    return Optional.of(image.build());
  }

  /** It matters only to a container that may mount file systems itself. */
  private static String withoutPropagation(String mount) {
    return mount.replaceFirst("[:+]r?(shared|slave|private)$", "");
  }

  /** Users quote these values for MapReduce, whose lists have commas too. */
  private static String value(Map<String, String> environment, String name) {
    return environment.getOrDefault(name, "").strip().replaceFirst("^([\"'])(.*)\\1$", "$2");
  }

  private static WeftException unsupported(String name, String value, String remedy) {
    return new WeftException(
        ErrorCode.NOT_SUPPORTED,
        "%s=%s is not supported by weft. %s"
            .formatted(name, PlainText.oneLine(PlainText.shortened(value, 200)), remedy));
  }
}
