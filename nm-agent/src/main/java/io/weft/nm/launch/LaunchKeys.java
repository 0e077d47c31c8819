package io.weft.nm.launch;

import io.weft.common.config.Key;
import io.weft.common.launch.VariableList;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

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

  public static final Key<Map<String, String>> ADMIN_VARIABLES =
      Key.of(
          "yarn.nodemanager.admin-env",
          "MALLOC_ARENA_MAX=$MALLOC_ARENA_MAX",
          VariableList::parse,
          "Variables for every container, as A=1,B=$A. A key with .NAME added sets one of them."
              + " $MALLOC_ARENA_MAX is 4 unless the NodeManager has that variable.");

  public static final Key<String> FORCED_PATH =
      Key.text(
          "yarn.nodemanager.force.path", "", "Folders that come first in every container's PATH.");

  public static final Key<Duration> STDIN_TIMEOUT =
      Key.millis(
          "weft.nodemanager.stdin-timeout-ms",
          600_000,
          "A container whose input has not ended is killed once the weft run that sends it has been"
              + " silent for this long.");

  private LaunchKeys() {}
}
