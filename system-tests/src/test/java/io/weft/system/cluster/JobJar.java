package io.weft.system.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** Packs a job from the tests' sources as a user's build would. */
public final class JobJar {
  private JobJar() {}

  /**
   * A jar of every class in the package of {@code main}, which its manifest names.
   *
   * @param libraries a class from each jar that is to be bundled under lib/
   */
  public static Path build(Workspace workspace, Class<?> main, Class<?>... libraries) {
    Path jar = Path.of(workspace.newPath(main.getSimpleName()) + ".jar");
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, main.getName());
    String folder = main.getPackageName().replace('.', '/');
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest);
        Stream<Path> files = Files.list(sourceOf(main).resolve(folder))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        out.putNextEntry(new JarEntry(folder + "/" + file.getFileName()));
        Files.copy(file, out);
      }
      List<Path> bundled = Arrays.stream(libraries).map(JobJar::sourceOf).toList();
      for (Path library : bundled) {
        out.putNextEntry(new JarEntry("lib/" + library.getFileName()));
        Files.copy(library, out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return jar;
  }

  /** The jar or folder that the tests load this class from. */
  public static Path sourceOf(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
