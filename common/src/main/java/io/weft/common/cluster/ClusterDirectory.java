package io.weft.common.cluster;

import io.weft.common.ids.ApplicationId;
import io.weft.common.security.UserNames;
import java.net.URI;
import java.util.List;
import org.apache.hadoop.fs.Path;

/** The layout of {@code weft.cluster.dir}: a marker file, and a private folder for each user. */
public record ClusterDirectory(Path root) {
  /** Begins the names of a job's folders, in staging and in history. */
  public static final String JOB_PREFIX = "job_";

  /** From the text that the ResourceManager hands out. */
  public static ClusterDirectory of(String uri) {
    return new ClusterDirectory(new Path(URI.create(uri)));
  }

  static URI parseRoot(String text) {
    String expected = "an absolute path or a URI such as hdfs://namenode:8020/weft";
    Path path;
    try {
      path = new Path(text.startsWith("/") ? "file://" + text : text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(expected, e);
    }
    if (path.toUri().getScheme() == null || !path.isAbsolute()) {
      throw new IllegalArgumentException(expected);
    }
    return path.toUri();
  }

  /**
   * Made by the ResourceManager. Whoever cannot see it does not share the cluster's files. It is
   * empty in this first layout, which takes no DataNode to check. A later one writes its version.
   */
  public Path marker(String clusterId) {
    return new Path(root, "cluster-" + clusterId);
  }

  /** The ResourceManagers' encrypted copy of the revocations. */
  public Path keys(String clusterId) {
    return new Path(root, "keys-" + clusterId);
  }

  /** Made by the ResourceManager, sticky and writable by all, as /tmp is. */
  public Path users() {
    return new Path(root, "users");
  }

  /** Made by its user, with mode 700. */
  public Path home(String user) {
    return new Path(users(), UserNames.requirePlain(user));
  }

  public Path staging(String user) {
    return new Path(home(user), "staging");
  }

  /** The application's staging folder is one of these. Hadoop's job client chooses the second. */
  public List<Path> stagingFolders(String user, ApplicationId application) {
    String name = application.toString();
    return List.of(
        new Path(staging(user), name),
        new Path(staging(user), name.replaceFirst("^application_", JOB_PREFIX)));
  }

  public Path history(String user) {
    return new Path(home(user), "history");
  }

  public Path history(String user, ApplicationId application) {
    return new Path(
        history(user), application.toString().replaceFirst("^application_", JOB_PREFIX));
  }

  public Path logs(String user) {
    return new Path(home(user), "logs");
  }
}
