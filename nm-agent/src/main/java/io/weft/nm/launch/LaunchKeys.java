package io.weft.nm.launch;

import io.weft.common.config.Key;
import java.nio.file.Path;
import java.util.List;

/** What containers start with. */
public final class LaunchKeys {
  public static final Key<List<String>> INHERITED_VARIABLES =
      Key.list(
          "yarn.nodemanager.env-whitelist",
          "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR,HADOOP_YARN_HOME,"
              + "HADOOP_HOME,HADOOP_MAPRED_HOME,PATH,LANG,LC_ALL,TZ",
          "The variables that containers inherit from the NodeManager. PATH and JAVA_HOME always"
              + " are.");

  public static final Key<Path> TMP_LINKS_FOLDER =
      Key.of(
          "weft.nodemanager.tmp-links-dir",
          "/tmp",
          text -> Path.of(text).toAbsolutePath(),
          "Holds each container's TMPDIR, which is a link into its working folder. Keep this path"
              + " short, since programs make Unix sockets there.");

  private LaunchKeys() {}
}
