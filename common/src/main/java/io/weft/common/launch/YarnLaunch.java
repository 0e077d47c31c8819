package io.weft.common.launch;

import com.google.common.graph.SuccessorsFunction;
import com.google.common.graph.Traverser;
import com.google.protobuf.ByteString;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.errors.WeftException;
import io.weft.proto.Arguments;
import io.weft.proto.LaunchSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Turns commands and variables that were written for YARN into a launch. Applications quote for the
 * way in which YARN evaluates them: once between double quotes, and commands again by {@code bash
 * -c}. So they go into a script of that form as they are.
 */
public final class YarnLaunch {
  public static final String CONVENTION = "yarn";

  /** The secret that holds the container's tokens, in the format of Hadoop's credentials files. */
  public static final String CREDENTIALS = "container_tokens";

  /** If set, the script makes this NM_PORT: the port at which the node speaks YARN's protocol. */
  public static final String PORT_VARIABLE = "WEFT_YARN_PORT";

  /** The variable that names the node's installation of weft, which has Hadoop's jars. */
  public static final String INSTALLATION_VARIABLE = "WEFT_INSTALLATION";

  /** A secret of this name takes the place of the node's own file in HADOOP_CONF_DIR. */
  public static final String SITE_FILE = "yarn-site.xml";

  /** What the node's own file is then called there. */
  public static final String NODES_SITE_FILE = "node-yarn-site.xml";

  /**
   * Goes before the name of one of YARN's auxiliary services in a launch's service data. Hadoop's
   * shuffle and weft's have the same name.
   */
  public static final String SERVICE_PREFIX = "yarn:";

  private static final String SCRIPT = "launch_container.sh";

  /** The log folder is put in last, because only the node knows it. */
  private static final String RUN_SCRIPT =
      "script=$(<\"$%s/%s\") && eval \"${script//'<LOG_DIR>'/\"$%s\"}\""
          .formatted(ContainerVariables.SECRETS_DIR, SCRIPT, ContainerVariables.LOG_DIRS);

  /** Auxiliary services read a container's files through their group. */
  private static final String PREAMBLE =
      """
      set -e -o pipefail
      umask g+rx
      export NM_PORT="${%s:-$NM_PORT}" JVM_PID="$$" LOCAL_USER_DIRS="$LOCAL_DIRS"
      export HADOOP_TOKEN_FILE_LOCATION="$%s/%s"
      """
          .formatted(PORT_VARIABLE, ContainerVariables.SECRETS_DIR, CREDENTIALS);

  /**
   * Applications expect the node's Hadoop and its files. Hadoop fails on a site file that it cannot
   * read, so the container gets a folder with links to those that its account can.
   */
  private static final String OFFER_HADOOP =
      """
      export %1$s="${%2$s%%/libexec/*}"
      weft_site=${HADOOP_CONF_DIR:-$%3$s} weft_files=()
      for weft_file in ${weft_site:+"$weft_site"/*}; do
        [[ ! -r $weft_file ]] || weft_files+=("$weft_file")
      done
      export HADOOP_CONF_DIR="$PWD/.hadoop-conf"
      mkdir "$HADOOP_CONF_DIR"
      [[ ${#weft_files[@]} == 0 ]] || ln -s -- "${weft_files[@]}" "$HADOOP_CONF_DIR"
      if [[ -e $%4$s/%5$s ]]; then
        [[ ! -e $HADOOP_CONF_DIR/%5$s ]] || mv "$HADOOP_CONF_DIR"/{%5$s,%6$s}
        ln -s "$%4$s/%5$s" "$HADOOP_CONF_DIR"
      fi
      """
          .formatted(
              INSTALLATION_VARIABLE,
              ContainerVariables.JAVA,
              ContainerVariables.CONF_DIR,
              ContainerVariables.SECRETS_DIR,
              SITE_FILE,
              NODES_SITE_FILE);

  /** The node's values stand, whatever the application says. */
  private static final Set<String> SET_BY_THE_NODE =
      Set.of(
          ContainerVariables.CONTAINER_ID,
          ContainerVariables.NODE_HOST,
          ContainerVariables.NODE_PORT,
          ContainerVariables.USER,
          ContainerVariables.LOCAL_DIRS,
          ContainerVariables.LOG_DIRS,
          "NM_HTTP_PORT",
          "LOCAL_USER_DIRS",
          "LOGNAME",
          "PWD",
          "JVM_PID",
          "HADOOP_TOKEN_FILE_LOCATION",
          "CUDA_VISIBLE_DEVICES");

  /** What YARN puts in the place of {@code <ADD_OPENS>}. */
  public static final String OPENS =
      "--add-opens=java.base/java.lang=ALL-UNNAMED"
          + " --add-exports=java.base/sun.net.dns=ALL-UNNAMED"
          + " --add-exports=java.base/sun.net.util=ALL-UNNAMED";

  private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Pattern MENTION = Pattern.compile("\\$\\{?#?(" + SHELL_NAME + ")");

  private YarnLaunch() {}

  /** The caller adds the files, and any credentials as the secret {@link #CREDENTIALS}. */
  public static LaunchSpec.Builder of(List<String> commands, Map<String, String> environment) {
    String command = String.join(" ", commands);
    if (command.isBlank()) {
      throw WeftException.invalidRequest("The container's launch has no command.");
    }
    LaunchSpec.Builder launch = LaunchSpec.newBuilder().setConvention(CONVENTION);
    YarnImages.from(environment).ifPresent(launch::setImage);

    Map<String, String> exported = new HashMap<>();
    environment.forEach(
        (name, value) -> {
          if (!SHELL_NAME.matcher(name).matches()) {
            launch.putEnvironment(name, value);
          } else if (!SET_BY_THE_NODE.contains(name)) {
            exported.put(name, expanded(value));
          }
        });

    StringBuilder script = new StringBuilder(PREAMBLE + OFFER_HADOOP);
    for (String name : inOrderOfUse(exported)) {
      script.append("export %s=\"%s\"\n".formatted(name, exported.get(name)));
    }
    script.append("exec bash -c \"%s\"\n".formatted(expanded(command)));
    return launch
        .setArgv(Arguments.newBuilder().addAllValues(List.of("bash", "-c", RUN_SCRIPT)))
        .putSecrets(SCRIPT, ByteString.copyFromUtf8(script.toString()));
  }

  /** Replaces the marks that YARN leaves to the node, but for the log folder's. */
  public static String expanded(String text) {
    return text.replace("<CPS>", ":")
        .replace("<ADD_OPENS>", OPENS)
        .replace("{{", "$")
        .replace("}}", "");
  }

  /** Puts each variable after those that its value mentions, as far as circles allow. */
  static Iterable<String> inOrderOfUse(Map<String, String> variables) {
    SuccessorsFunction<String> mentioned =
        name ->
            MENTION
                .matcher(variables.getOrDefault(name, ""))
                .results()
                .map(mention -> mention.group(1))
                .filter(variables::containsKey)
                .toList();
    return Traverser.forGraph(mentioned).depthFirstPostOrder(new TreeSet<>(variables.keySet()));
  }
}
