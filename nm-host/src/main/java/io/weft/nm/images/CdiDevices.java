package io.weft.nm.images;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import com.google.common.collect.Streams;
import io.weft.nm.system.Folders;
import io.weft.proto.BundlePlan;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.YAMLException;

/**
 * What the node's files of the Container Device Interface say that some GPUs need. Their hooks are
 * never run, since those are programs of the node that would act on an untrusted image. The links
 * that they would make are made here, and LD_LIBRARY_PATH stands in for the linker's cache.
 */
record CdiDevices(List<JsonNode> edits) {
  private static final String KIND = "nvidia.com/gpu";
  private static final String EDITS = "containerEdits";

  /** Holds the driver's libraries alone, so that it puts none of the image's before another. */
  private static final Path LIBRARIES = Path.of("/.weft/lib");

  static CdiDevices find(List<String> folders, List<BundlePlan.Gpu> gpus) throws IOException {
    List<JsonNode> files = new ArrayList<>();
    for (String folder : folders) {
      for (Path file : Folders.children(Path.of(folder))) {
        if (file.toString().matches(".*\\.(json|yaml)") && Files.isReadable(file)) {
          files.add(0, read(file));
        }
      }
    }
    files.removeIf(file -> !file.path("kind").asText().equals(KIND));
    Set<JsonNode> edits = new LinkedHashSet<>();
    for (BundlePlan.Gpu gpu : gpus) {
      edits.addAll(
          files.stream()
              .flatMap(
                  file ->
                      Streams.stream(file.path("devices"))
                          .filter(device -> describes(device, gpu))
                          .map(device -> List.of(file.path(EDITS), device.path(EDITS))))
              .findFirst()
              .orElseThrow(
                  () ->
                      new IOException(
                          ("no CDI file in %s describes the GPU %s. The node's operator can make"
                                  + " one with 'nvidia-ctk cdi generate'")
                              .formatted(String.join(" or ", folders), gpu.getDevice()))));
    }
    return new CdiDevices(List.copyOf(edits));
  }

  /** Indexes change when a GPU fails, so a device that is named by one must have the right node. */
  private static boolean describes(JsonNode device, BundlePlan.Gpu gpu) {
    String name = device.path("name").asText();
    return name.equals(gpu.getUuid())
        || (name.matches("(gpu)?\\d+")
            && device.path(EDITS).findValuesAsText("path").contains(gpu.getDevice()));
  }

  private static JsonNode read(Path file) throws IOException {
    if (file.toString().endsWith(".json")) {
      return OciLayout.read(file);
    }
    try (InputStream text = Files.newInputStream(file)) {
      Object tree = new Yaml(new SafeConstructor(new LoaderOptions())).load(text);
      return new ObjectMapper().valueToTree(tree);
    } catch (YAMLException e) {
      throw new IOException(file + " is not YAML", e);
    }
  }

  void addTo(RootFolder root, Map<String, String> variables) throws IOException {
    all("env").forEach(variable -> OciConfig.putVariable(variable.asText(), variables));
    for (JsonNode node : all("deviceNodes")) {
      Path path = Path.of(node.path("path").asText());
      Path onNode = Path.of(node.path("hostPath").asText(path.toString()));
      // Those for displays are made on demand, and CUDA does without them.
      if (Files.exists(onNode)) {
        root.mount(OciBundle.mount(onNode, path, true));
      }
    }
    for (JsonNode mount : all("mounts")) {
      addFile(
          root,
          Path.of(mount.path("hostPath").asText()),
          Path.of(mount.path("containerPath").asText()));
    }
    for (JsonNode hook : all("hooks")) {
      for (JsonNode argument : hook.path("args")) {
        List<String> ends =
            Splitter.on("::").splitToList(argument.asText().replaceFirst("^--link=", ""));
        if (ends.size() == 2 && ends.get(1).startsWith("/")) {
          addLink(root, Path.of(ends.get(1)), Path.of(ends.get(0)));
        }
      }
    }
    variables.merge("LD_LIBRARY_PATH", LIBRARIES.toString(), (own, ours) -> own + ":" + ours);
  }

  private static void addFile(RootFolder root, Path onNode, Path inside) throws IOException {
    if (!Files.exists(onNode)) {
      throw new IOException(
          "the node's CDI file names %s, which is missing. After a change of driver, its operator must run 'nvidia-ctk cdi generate' again"
              .formatted(onNode));
    }
    root.mount(OciBundle.mount(onNode, inside, false));
    if (isLibrary(inside)) {
      root.link(LIBRARIES.resolve(inside.getFileName()), inside);
      // Programs ask for a library by the name of a link that ldconfig has made beside it.
      for (Path beside : Folders.children(Folders.parent(onNode))) {
        if (Files.isSymbolicLink(beside)
            && Files.readSymbolicLink(beside).equals(onNode.getFileName())) {
          addLink(root, inside.resolveSibling(beside.getFileName()), inside);
        }
      }
    }
  }

  private static void addLink(RootFolder root, Path link, Path target) throws IOException {
    root.link(link, target);
    if (isLibrary(link)) {
      root.link(LIBRARIES.resolve(link.getFileName()), link);
    }
  }

  /** A machine may have the driver's 32-bit libraries too, under the same names. */
  private static boolean isLibrary(Path path) {
    return path.toString().matches(".*/lib[^/]*\\.so[.\\d]*")
        && !path.toString().matches(".*/(i386[^/]*|lib32)/.*");
  }

  private List<JsonNode> all(String field) {
    return edits.stream().flatMap(edit -> Streams.stream(edit.path(field))).toList();
  }
}
