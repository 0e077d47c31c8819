package io.weft.nm.images;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.weft.common.resources.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An image in the cache. Nothing in it is trusted. */
record UnpackedImage(Path folder) {
  Path files() {
    return folder.resolve("rootfs");
  }

  Path configuration() {
    return folder.resolve("config.json");
  }

  Map<String, String> variables() throws IOException {
    Map<String, String> variables = new HashMap<>();
    OciLayout.read(configuration())
        .path("config")
        .path("Env")
        .forEach(variable -> OciConfig.putVariable(variable.asText(), variables));
    return variables;
  }

  /** Those of a file in its /etc. None if that is a link, which could lead to the node's files. */
  List<String> linesInEtc(String name) throws IOException {
    Path file = files().resolve("etc").resolve(name);
    return Files.isDirectory(files().resolve("etc"), NOFOLLOW_LINKS)
            && Files.isRegularFile(file, NOFOLLOW_LINKS)
            && Files.size(file) <= Sizes.MEBIBYTE
        ? Files.readAllLines(file, ISO_8859_1)
        : List.of();
  }
}
