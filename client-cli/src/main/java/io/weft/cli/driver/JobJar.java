package io.weft.cli.driver;

import io.weft.cli.frame.ExitHooks;
import io.weft.common.config.Key;
import io.weft.common.errors.WeftException;
import io.weft.mr.job.ClassPathEntries;
import io.weft.mr.job.JobJarLoader;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.apache.hadoop.util.ApplicationClassLoader;
import org.apache.hadoop.util.RunJar;

/** A job's jar as Hadoop lays it out: classes at the top or in classes/, and libraries in lib/. */
final class JobJar implements Closeable {
  /** Hadoop unpacks the whole jar, so drivers open its resources as files. */
  private static final Pattern UNPACKED =
      Pattern.compile("(classes|lib)/.+|(?!META-INF/).+(?<!\\.class|/)");

  private static final int MAX_SUGGESTIONS = 5;

  private final Path file;
  private final JarFile jar;

  private JobJar(Path file, JarFile jar) {
    this.file = file;
    this.jar = jar;
  }

  static JobJar open(Path file) {
    if (!Files.isRegularFile(file)) {
      throw WeftException.invalidRequest("There is no jar at " + file + ". Check the path.");
    }
    try {
      return new JobJar(file, new JarFile(file.toFile()));
    } catch (IOException e) {
      throw WeftException.invalidRequest(
          file + " cannot be read as a jar (" + e.getMessage() + "). Build or copy it again.");
    }
  }

  Path file() {
    return file;
  }

  Optional<String> mainClass() throws IOException {
    return Optional.ofNullable(jar.getManifest())
        .map(manifest -> manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS));
  }

  /** The jar's resources, the jar itself, and then what it bundles. */
  ClassLoader newClassLoader() throws IOException {
    List<Path> classPath = new ArrayList<>(List.of(file));
    if (entryNames().stream().anyMatch(UNPACKED.asMatchPredicate())) {
      Path unpacked = ExitHooks.temporaryFolder("weft-jar");
      RunJar.unJar(file.toFile(), unpacked.toFile(), UNPACKED);
      classPath.add(0, unpacked);
      classPath.addAll(List.of(unpacked.resolve("classes"), unpacked.resolve("lib/*")));
    }
    if (!Boolean.parseBoolean(System.getenv(RunJar.HADOOP_USE_CLIENT_CLASSLOADER))) {
      return new JobJarLoader(ClassPathEntries.of(classPath));
    }
    classPath.addAll(
        ClassPathEntries.parse(variable(RunJar.HADOOP_CLASSPATH), Path.of("").toAbsolutePath()));
    return new ApplicationClassLoader(
        ClassPathEntries.of(classPath).urls(),
        JobJar.class.getClassLoader(),
        Key.splitAtCommas(variable(RunJar.HADOOP_CLIENT_CLASSLOADER_SYSTEM_CLASSES)));
  }

  /** A sentence that names the jar's classes most like the one that was asked for. */
  String suggestions(String wanted) {
    String simpleName = wanted.substring(wanted.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    List<String> classes =
        entryNames().stream()
            .filter(name -> name.endsWith(".class") && !name.contains("$") && !name.contains("-"))
            .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
            .sorted(
                Comparator.comparing(name -> !name.toLowerCase(Locale.ROOT).endsWith(simpleName)))
            .toList();
    if (classes.isEmpty()) {
      return " It has no classes.";
    }
    int shown = Math.min(MAX_SUGGESTIONS, classes.size());
    return " It has "
        + String.join(", ", classes.subList(0, shown))
        + (shown < classes.size() ? " and " + (classes.size() - shown) + " more." : ".");
  }

  @Override
  public void close() throws IOException {
    jar.close();
  }

  private static String variable(String name) {
    return System.getenv().getOrDefault(name, "");
  }

  private List<String> entryNames() {
    return jar.stream().map(JarEntry::getName).toList();
  }
}
