package io.weft.cli.setup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.weft.bridge.BridgeKeys;
import io.weft.bridge.client.ClientFolder;
import io.weft.bridge.client.ClientSettings;
import io.weft.bridge.records.HadoopTokens.Delegation;
import io.weft.cli.frame.DistributionFiles;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.SettingOptions;
import io.weft.cli.local.ClusterChooser;
import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.OnBehalfOf;
import io.weft.mr.client.HadoopEngine;
import io.weft.mr.client.ProviderLoader;
import io.weft.mr.client.WeftProtocolProvider;
import io.weft.proto.Standing;
import io.weft.sdk.client.LeaderProbe;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "env",
    description = "Point hadoop, yarn, mapred, Spark and Hadoop's other clients at this cluster.",
    footer = "%nRun it as: eval \"$(weft env)\"")
public final class EnvCommand implements Runnable {
  /** Applications hand this token to their containers, so it is shorter-lived than the user's. */
  private static final Duration TOKEN_LIFE = Duration.ofDays(7);

  /** Hadoop's scripts prefer it to HADOOP_CONF_DIR. */
  private static final String UNSET = "YARN_CONF_DIR";

  private static final String NO_BRIDGE =
      "MapReduce will work, but Spark and YARN's other applications will not. For those, set "
          + BridgeKeys.ENABLED.name()
          + " to true on the ResourceManagers and nodes, and restart them."
          + " docs/reference/yarn-compatibility.md says what that exposes.";

  @Mixin private LifetimeOption life = new LifetimeOption(TOKEN_LIFE);
  @Mixin private SettingOptions overrides = new SettingOptions();
  @Mixin private JsonOption format = new JsonOption();

  @Override
  public void run() {
    long expiresAtMs = Clock.SYSTEM.wallMs() + life.duration().toMillis();
    Settings own = overrides.settings();
    ClusterAccess access = ClusterChooser.existing();
    ClientSettings forYarn = ClientSettings.of(own, access.resourceManagers(), standing(access));
    ClientSettings settings = forYarn.with(mapReduceSettings(own, !forYarn.bridges().isEmpty()));
    ClientFolder folder = new ClientFolder(WeftHome.current().state("yarn"));

    Map<String, Path> variables = new LinkedHashMap<>();
    variables.put("WEFT_HOME", WeftHome.current().root());
    // weft itself falls back on HADOOP_CONF_DIR.
    own.folder().ifPresent(source -> variables.put("WEFT_CONF_DIR", source.toAbsolutePath()));
    variables.put("HADOOP_CONF_DIR", folder.configuration().toAbsolutePath());
    if (!hasHadoop()) {
      variables.put("HADOOP_HOME", DistributionFiles.file("hadoop"));
    }
    try {
      folder.writeConfiguration(settings, own.folder());
      addProvider(folder);
      if (settings.bridges().isEmpty()) {
        FailureHandler.say(NO_BRIDGE);
      } else if (!KerberosKeys.isEnabled(own)) {
        // Under Kerberos a client would show this in place of its ticket, and name no proxy user.
        Delegation token =
            new Delegation(access.token(), OnBehalfOf.fromEnvironment(), expiresAtMs);
        variables.put(
            "HADOOP_TOKEN_FILE_LOCATION", folder.writeToken(settings, token).toAbsolutePath());
      }
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot write in " + folder.root() + " (" + e + ").");
    }
    format.print(() -> script(variables), () -> json(variables));
  }

  private static Map<String, String> mapReduceSettings(Settings own, boolean bridged) {
    return Map.of(
        HadoopEngine.AVAILABLE_PROPERTY,
        Boolean.toString(bridged),
        MRConfig.FRAMEWORK_NAME,
        WeftProtocolProvider.FRAMEWORK_NAME,
        SettingsFiles.FOLDER_PROPERTY,
        own.folder().map(source -> source.toAbsolutePath().toString()).orElse(""));
  }

  /** The folder is on the class path of every client, even one that has only Hadoop's jars. */
  private static void addProvider(ClientFolder folder) throws IOException {
    String loader = ProviderLoader.class.getName();
    String classFile = loader.replace('.', '/') + ".class";
    folder.linkResource(ProviderLoader.JAR, DistributionFiles.file("lib/weft.jar"));
    folder.writeResource(classFile, Resources.toByteArray(Resources.getResource(classFile)));
    folder.writeResource(
        "META-INF/services/" + ClientProtocolProvider.class.getName(),
        (loader + "\n").getBytes(UTF_8));
  }

  /** An installed Hadoop's own commands, such as hdfs, would not start with our HADOOP_HOME. */
  private static boolean hasHadoop() {
    return !System.getenv().getOrDefault("HADOOP_HOME", "").isEmpty()
        || Splitter.on(':')
            .splitToStream(path())
            .map(Path::of)
            .filter(folder -> !Files.exists(folder.resolve("../../libexec/hadoop-command")))
            .anyMatch(folder -> Files.isExecutable(folder.resolve("hadoop")));
  }

  private static Path commands() {
    return DistributionFiles.file("hadoop/bin");
  }

  private static String path() {
    return System.getenv().getOrDefault("PATH", "");
  }

  private static Standing standing(ClusterAccess access) {
    List<LeaderProbe.Answer> answers = LeaderProbe.of(access, access.resourceManagers());
    return answers.stream()
        .flatMap(answer -> answer.standing().stream())
        .findFirst()
        .orElseThrow(() -> silence(answers.get(0)));
  }

  private static WeftException silence(LeaderProbe.Answer answer) {
    WeftException failure = answer.failure().orElseThrow();
    return new WeftException(
        failure.code(),
        "Cannot ask the ResourceManager at %s where its bridge is: %s"
            .formatted(answer.address(), failure.getMessage()));
  }

  private static String script(Map<String, Path> variables) {
    StringBuilder script = new StringBuilder("unset " + UNSET);
    variables.forEach((name, value) -> script.append("\nexport " + name + "=" + quoted(value)));
    return script + "\nexport PATH=" + quoted(commands()) + ":\"$PATH\"";
  }

  private static String quoted(Path value) {
    return "'" + value.toString().replace("'", "'\\''") + "'";
  }

  private static Map<String, ?> json(Map<String, Path> variables) {
    Map<String, @Nullable String> json = new LinkedHashMap<>();
    json.put(UNSET, null);
    variables.forEach((name, value) -> json.put(name, value.toString()));
    json.put("PATH", commands() + ":" + path());
    return json;
  }
}
