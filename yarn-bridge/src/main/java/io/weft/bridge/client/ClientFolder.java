package io.weft.bridge.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.bridge.records.HadoopTokens;
import io.weft.bridge.records.HadoopTokens.Delegation;
import io.weft.common.config.SettingsFiles;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.security.PrivateFiles;
import io.weft.common.security.UserNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** One user's files for YARN's clients. Only that user can read them. */
public record ClientFolder(Path root) {
  /** A key counts only in the site file that Hadoop reads after the defaults that have it. */
  private static final Map<String, String> FILE_BY_FIRST_WORD =
      Map.of(
          "yarn", "yarn-site.xml",
          "dfs", "hdfs-site.xml",
          "mapred", "mapred-site.xml",
          "mapreduce", "mapred-site.xml");

  private static final String FILE_FOR_THE_REST = "core-site.xml";

  /** Their keys are in the files above, or are not for clients. */
  private static final Set<String> NOT_LINKED =
      Set.of("weft-site.xml", "resource-types.xml", "node-resources.xml");

  /** For HADOOP_CONF_DIR. */
  public Path configuration() {
    return root.resolve("conf");
  }

  /**
   * Writes the site files anew.
   *
   * @param source the folder whose other files, such as hive-site.xml, clients are to find too
   */
  public void writeConfiguration(ClientSettings settings, Optional<Path> source)
      throws IOException {
    PrivateFiles.createFolders(configuration());
    Map<String, String> values = new TreeMap<>(settings.values());
    values.put(YarnConfiguration.YARN_APPLICATION_CLASSPATH, classPath(values));

    Set<String> finals = source.map(SettingsFiles::finalKeys).orElse(Set.of());
    Map<String, StringBuilder> files = new TreeMap<>();
    Stream.concat(FILE_BY_FIRST_WORD.values().stream(), Stream.of(FILE_FOR_THE_REST))
        .forEach(name -> files.put(name, new StringBuilder()));
    values.forEach(
        (name, value) ->
            files
                .computeIfAbsent(fileFor(name), unused -> new StringBuilder())
                .append(SiteXml.property(name, value, finals.contains(name))));
    for (Map.Entry<String, StringBuilder> file : files.entrySet()) {
      String xml =
          "<!-- Written by weft env, which replaces it. -->\n<configuration>\n%s</configuration>\n"
              .formatted(file.getValue());
      replace(configuration().resolve(file.getKey()), xml.getBytes(UTF_8));
    }
    relink(source, files.keySet());
  }

  /** Writes a file below the configuration, and so on its clients' class path. */
  public void writeResource(String name, byte[] content) throws IOException {
    replace(placeFor(name), content);
  }

  /** The same with a link. Its name must have a folder in it. */
  public void linkResource(String name, Path target) throws IOException {
    Path link = placeFor(name);
    Path draft = Files.createSymbolicLink(root.resolve(".draft" + UUID.randomUUID()), target);
    Files.move(draft, link, StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Returns the file for HADOOP_TOKEN_FILE_LOCATION. It lies apart from the configuration, all of
   * which Spark uploads. A gateway has one for each of its users.
   */
  public Path writeToken(ClientSettings settings, Delegation delegation) throws IOException {
    PrivateFiles.createFolders(root);
    var token = HadoopTokens.forClient(delegation, settings.tokenService());
    Credentials credentials = new Credentials();
    credentials.addToken(token.getService(), token);
    String user = delegation.onBehalfOf();
    Path file =
        root.resolve(user.isEmpty() ? "tokens" : "tokens-for-" + UserNames.requirePlain(user));
    replace(file, CredentialsFormat.write(credentials).toByteArray());
    return file;
  }

  private Path placeFor(String resource) throws IOException {
    Path file = configuration().resolve(resource);
    PrivateFiles.createFolders(Objects.requireNonNull(file.getParent()));
    return file;
  }

  /** This folder where a node can see it, and else the node's own. */
  private String classPath(Map<String, String> values) {
    String configured = values.getOrDefault(YarnConfiguration.YARN_APPLICATION_CLASSPATH, "");
    return configuration() + "," + (configured.isBlank() ? SiteXml.CLASS_PATH : configured.strip());
  }

  private void relink(Optional<Path> source, Set<String> written) throws IOException {
    for (Path file : filesIn(configuration())) {
      if (Files.isSymbolicLink(file)) {
        Files.deleteIfExists(file);
      }
    }
    for (Path file : source.isPresent() ? filesIn(source.get()) : List.<Path>of()) {
      String name = file.getFileName().toString();
      if (Files.isRegularFile(file) && !written.contains(name) && !NOT_LINKED.contains(name)) {
        Files.deleteIfExists(configuration().resolve(name));
        Files.createSymbolicLink(configuration().resolve(name), file.toAbsolutePath());
      }
    }
  }

  /** At once, since a client may be reading it. */
  private void replace(Path file, byte[] content) throws IOException {
    Path draft = Files.write(Files.createTempFile(root, ".draft", ""), content);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  private static List<Path> filesIn(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  private static String fileFor(String key) {
    String firstWord = key.substring(0, Math.max(0, key.indexOf('.')));
    return FILE_BY_FIRST_WORD.getOrDefault(firstWord, FILE_FOR_THE_REST);
  }
}
