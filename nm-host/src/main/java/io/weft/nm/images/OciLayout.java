package io.weft.nm.images;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.weft.common.images.ImageReference;
import io.weft.common.text.PlainText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A folder of images, laid out as the OCI's image specification says. */
record OciLayout(Path folder) {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int MAX_JSON_BYTES = 4 << 20;
  private static final String TAG = "org.opencontainers.image.ref.name";

  /** An empty tag stands for the only image. */
  String digestOf(String tag) throws IOException {
    List<String> tags = new ArrayList<>();
    JsonNode manifests = read(folder.resolve("index.json")).path("manifests");
    for (JsonNode manifest : manifests) {
      String name = manifest.path("annotations").path(TAG).asText();
      if (tag.isEmpty() ? manifests.size() == 1 : name.equals(tag)) {
        return checked(manifest.path("digest").asText());
      }
      tags.add(name);
    }
    throw new IOException(
        "%s. Its tags are: %s"
            .formatted(
                tag.isEmpty() ? "the folder needs a tag" : "the folder has no such tag",
                PlainText.oneLine(PlainText.shortened(String.join(", ", tags), 500))));
  }

  /** The configuration of its only image. */
  Path configuration() throws IOException {
    return blob(read(blob(digestOf(""))).path("config").path("digest").asText());
  }

  /** Makes a layout with just that one of its images, since skopeo chooses only by tag. */
  void select(String digest, Path view) throws IOException {
    Path blob = blob(digest);
    JsonNode manifest = read(blob);
    String kind = manifest.has("manifests") ? "index" : "manifest";
    String type =
        manifest.path("mediaType").asText("application/vnd.oci.image." + kind + ".v1+json");
    Map<String, ?> entry = Map.of("mediaType", type, "digest", digest, "size", Files.size(blob));
    Files.createDirectory(view);
    Files.createSymbolicLink(view.resolve("blobs"), folder.resolve("blobs"));
    Files.writeString(view.resolve("oci-layout"), "{\"imageLayoutVersion\":\"1.0.0\"}");
    Files.write(
        view.resolve("index.json"),
        JSON.writeValueAsBytes(Map.of("schemaVersion", 2, "manifests", List.of(entry))));
  }

  static JsonNode read(Path file) throws IOException {
    BasicFileAttributes seen = Files.readAttributes(file, BasicFileAttributes.class);
    if (!seen.isRegularFile() || seen.size() > MAX_JSON_BYTES) {
      throw new IOException(file + " is not a file of at most 4 MiB");
    }
    try {
      return JSON.readTree(Files.readAllBytes(file));
    } catch (JacksonException e) {
      throw new IOException(file + " is not JSON", e);
    }
  }

  private Path blob(String digest) throws IOException {
    return folder.resolve("blobs").resolve(checked(digest).replace(':', '/'));
  }

  private static String checked(String digest) throws IOException {
    if (!ImageReference.DIGEST.matcher(digest).matches()) {
      throw new IOException("it has a digest that is not SHA-256");
    }
    return digest;
  }
}
