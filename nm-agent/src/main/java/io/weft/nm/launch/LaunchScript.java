package io.weft.nm.launch;

import io.weft.common.cluster.TlsKeys;
import io.weft.common.config.Settings;
import io.weft.common.containers.ContainerVariables;
import io.weft.common.ids.NodeId;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.nm.core.ContainerFolders;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.system.NetworkRoutes;
import io.weft.proto.InterfaceVariable;
import io.weft.proto.LaunchSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Makes the last step of a launch, which a shell reads from its stdin once it runs as the user. So
 * the user's variables never act on a privileged process.
 */
final class LaunchScript {
  private static final List<String> ALWAYS_INHERITED =
      List.of("PATH", "JAVA_HOME", ContainerVariables.JAVA, ContainerVariables.CLASS_ARCHIVE);

  /** They lead to the NodeManager's own tickets and keys, so no setting passes them on. */
  private static final List<String> KERBEROS_IDENTITY =
      List.of("KRB5CCNAME", "KRB5_KTNAME", "KRB5_CLIENT_KTNAME");

  private static final Pattern SHELL_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{?([A-Za-z_]\\w*)}?");

  /** Hadoop's scripts give it to the NodeManager. It keeps a JVM's native memory small. */
  private static final Map<String, String> NODE_DEFAULTS = Map.of("MALLOC_ARENA_MAX", "4");

  private final Map<String, String> inherited = new HashMap<>();
  private final Map<String, String> admin = new LinkedHashMap<>();
  private final Supplier<Map<String, String>> serviceVariables;
  private final String forcedPath;

  LaunchScript(Settings settings, Supplier<Map<String, String>> serviceVariables) {
    this.serviceVariables = serviceVariables;
    Stream.concat(ALWAYS_INHERITED.stream(), settings.get(LaunchKeys.INHERITED_VARIABLES).stream())
        .filter(System.getenv()::containsKey)
        .filter(name -> !KERBEROS_IDENTITY.contains(name))
        .forEach(name -> inherited.put(name, System.getenv(name)));
    inherited.putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
    KerberosKeys.configFile().ifPresent(file -> inherited.put(KerberosKeys.CONFIG_VARIABLE, file));
    settings
        .get(TlsKeys.NODE_BIND_HOST)
        .ifPresent(host -> inherited.put(ContainerVariables.BIND_HOST, host));
    List<String> trusted = settings.get(TlsKeys.TRUSTED_ACCOUNTS);
    if (!trusted.isEmpty()) {
      inherited.put(ContainerVariables.TRUSTED_ACCOUNTS, String.join(",", trusted));
    }
    settings
        .folder()
        .ifPresent(
            folder ->
                inherited.put(ContainerVariables.CONF_DIR, folder.toAbsolutePath().toString()));

    admin.putAll(settings.get(LaunchKeys.ADMIN_VARIABLES));
    String prefix = LaunchKeys.ADMIN_VARIABLES.name() + ".";
    settings
        .entries()
        .forEach(
            (key, entry) -> {
              if (key.startsWith(prefix)) {
                admin.put(key.substring(prefix.length()), entry.value());
              }
            });
    this.forcedPath = settings.get(LaunchKeys.FORCED_PATH);
  }

  /** What the launch would run as a plain process. */
  CommandInvocation invocation(
      ContainerPlan plan, ContainerFolders workspace, Path tmp, Map<String, String> gpuVariables) {
    LaunchSpec spec = plan.spec();
    Set<String> untouched = new HashSet<>(inherited.keySet());
    // The operator's PATH is made for the node's own files.
    untouched.removeIf(
        name ->
            spec.containsEnvironment(name) || (admin.containsKey(name) && !name.equals("PATH")));
    return new CommandInvocation(
        spec.hasArgv() ? spec.getArgv().getValuesList() : List.of("bash", "-c", spec.getShell()),
        environment(plan, workspace, tmp, gpuVariables),
        untouched);
  }

  static String of(CommandInvocation invocation, ContainerFolders workspace, boolean withStdin) {
    List<String> exports = new ArrayList<>();
    List<String> command = new ArrayList<>();
    invocation
        .variables()
        .forEach(
            (name, value) ->
                (SHELL_NAME.matcher(name).matches() ? exports : command).add(name + "=" + value));
    if (!command.isEmpty()) {
      command.addAll(0, List.of("/usr/bin/env", "--"));
    }
    command.addAll(invocation.command());
    // The braces keep a script that is cut short from running at all, so the line on descriptor 3
    // tells a restarted node for certain whether the command began.
    return """
        {
        echo >&3 || exit
        exec 3>&-
        cd %s || exit
        unset OLDPWD
        export %s
        exec %s >>%s 2>>%s
        exec %s
        }
        """
        .formatted(
            quoted(workspace.work()),
            words(exports),
            withStdin ? "<&4 4<&-" : "</dev/null",
            quoted(workspace.logs().resolve("stdout")),
            quoted(workspace.logs().resolve("stderr")),
            words(command));
  }

  /** What is inherited, then the launch's variables, the node's and the operator's. */
  private SortedMap<String, String> environment(
      ContainerPlan plan, ContainerFolders workspace, Path tmp, Map<String, String> gpuVariables) {
    SortedMap<String, String> variables = new TreeMap<>(inherited);
    variables.put("HOME", workspace.account().home());
    variables.put("TMPDIR", tmp.toString());
    plan.tokenFileName()
        .ifPresent(
            name ->
                variables.put(
                    ContainerVariables.TOKEN_FILE, workspace.secrets().resolve(name).toString()));
    if (plan.spec().hasInterfaceVariable()) {
      InterfaceVariable wanted = plan.spec().getInterfaceVariable();
      NetworkRoutes.interfaceTowards(wanted.getHost())
          .ifPresent(name -> variables.put(wanted.getName(), name));
    }
    variables.putAll(plan.spec().getEnvironmentMap());

    variables.putAll(serviceVariables.get());
    NodeId node = NodeId.from(plan.grant().getNode());
    variables.put(ContainerVariables.CONTAINER_ID, plan.id().toString());
    variables.put(ContainerVariables.NODE_HOST, node.host());
    variables.put(ContainerVariables.NODE_PORT, Integer.toString(node.port()));
    variables.put(ContainerVariables.USER, plan.user());
    variables.put("LOGNAME", plan.user());
    variables.put("PWD", workspace.work().toString());
    variables.put(ContainerVariables.LOCAL_DIRS, commaSeparated(workspace.shared()));
    variables.put(ContainerVariables.LOG_DIRS, workspace.logs().toString());
    variables.put(ContainerVariables.SECRETS_DIR, workspace.secrets().toString());
    variables.put(ContainerVariables.MEMORY_MB, Long.toString(plan.resources().memoryMb()));
    variables.put(ContainerVariables.VCORES, Long.toString(plan.resources().vcores()));
    variables.putAll(gpuVariables);
    admin.forEach((name, value) -> variables.put(name, expanded(value, variables)));
    if (!forcedPath.isEmpty()) {
      variables.merge("PATH", expanded(forcedPath, variables), (path, first) -> first + ":" + path);
    }
    return variables;
  }

  /** A name means the container's variable, or else the NodeManager's own. */
  private static String expanded(String value, Map<String, String> container) {
    return REFERENCE
        .matcher(value)
        .replaceAll(
            reference -> {
              String name = reference.group(1);
              String nodes =
                  System.getenv().getOrDefault(name, NODE_DEFAULTS.getOrDefault(name, ""));
              return Matcher.quoteReplacement(container.getOrDefault(name, nodes));
            });
  }

  private static String commaSeparated(List<?> values) {
    return values.stream().map(Object::toString).collect(Collectors.joining(","));
  }

  static String words(List<String> words) {
    return words.stream().map(LaunchScript::quoted).collect(Collectors.joining(" "));
  }

  private static String quoted(Object text) {
    return "'" + text.toString().replace("'", "'\\''") + "'";
  }
}
