package io.weft.system.kerberos;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.FreePorts;
import io.weft.common.testing.TemporaryAccount;
import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Runs the commands of docs/kerberos.md, with this test's paths, ports and names for the page's.
 * The host's name is not a loopback one, so clients use TLS, but only these processes can resolve
 * it.
 */
@Tag("slow")
class KerberosGuideTest {
  private static final Pattern SHELL_BLOCK = Pattern.compile("```sh\n(.*?)```", Pattern.DOTALL);
  private static final String HOST = "rm1.example.com";

  private final KerberizedSite site = KerberizedSite.shared();
  private final Realm realm = site.realm();
  private final TemporaryAccount user = site.bob();

  @Test
  void itLeadsFromYarnsFilesToAFirstJob() throws IOException {
    try (Workspace yarn = new Workspace();
        Workspace host = new Workspace("guide", resolvingTheHost(yarn))) {
      writeYarnsFiles(yarn);
      host.export("KRB5_CONFIG", realm.config().toString());
      host.export("KRB5CCNAME", host.newPath("tickets").toString());
      host.export("PATH", site.weft().resolve("bin") + ":" + System.getenv("PATH"));
      host.export("no_proxy", HOST);
      List<String> blocks = blocksFor(yarn, host);
      assertThat(blocks).hasSize(6);

      assertThat(run(host, script(host, blocks.subList(0, 3))).stdout())
          .contains("rm/" + HOST + "@WEFT.TEST in ", "0 errors, 0 warnings");
      for (String daemon : blocks.get(3).lines().toList()) {
        ProcessBuilder command = host.command().command(daemon.split(" ", -1));
        command.environment().put("WEFT_OPTS", "-XX:TieredStopAtLevel=1");
        host.start(command).awaitOutput("Logged in as").awaitOutput("is ready at");
      }

      assertThat(run(host, asUser(host, script(host, blocks.subList(4, 6)))).stdout())
          .contains(user.name() + "\n", "be\t2\nnot\t1\n", "\"finalStatus\":\"SUCCEEDED\"");
    }
  }

  private static List<String> resolvingTheHost(Workspace files) throws IOException {
    Path hosts =
        files.write(
            Path.of("hosts"),
            Files.readString(Path.of("/etc/hosts")) + "\n127.0.0.1 " + HOST + "\n");
    String script = "mount --bind " + hosts + " /etc/hosts && exec \"$@\"";
    return List.of("unshare", "--mount", "sh", "-c", script, "sh");
  }

  private void writeYarnsFiles(Workspace yarn) {
    Map<String, String> keys = new HashMap<>(TestCluster.DEFAULTS);
    keys.putAll(site.yarnSite());
    keys.put("yarn.resourcemanager.hostname", HOST);
    keys.put("yarn.resourcemanager.keytab", realm.add("rm/" + HOST).toString());
    keys.put("yarn.nodemanager.keytab", realm.add("nm/" + HOST).toString());
    keys.put("yarn.resourcemanager.bind-host", "127.0.0.1");
    keys.put("yarn.nodemanager.bind-host", "127.0.0.1");
    keys.keySet().removeIf(key -> key.contains("spnego"));
    keys.put("hadoop.http.authentication.kerberos.principal", "*");
    keys.put("hadoop.http.authentication.kerberos.keytab", realm.add("HTTP/" + HOST).toString());
    yarn.configure("yarn-site.xml", keys);
    yarn.configure("core-site.xml", site.hdfs().coreSite());
    yarn.configure("hdfs-site.xml", site.hdfs().hdfsSite());
  }

  private List<String> blocksFor(Workspace yarn, Workspace host) throws IOException {
    Map<String, Object> ours = new LinkedHashMap<>();
    ours.put("/etc/hadoop/conf", yarn.conf());
    ours.put("/etc/weft", host.conf());
    ours.put("/var/lib/weft", host.root());
    ours.put("~/.weft", host.home().root());
    ours.put(":9032", ":" + FreePorts.onLoopback().port());
    ours.put(":9090", ":" + FreePorts.onLoopback().port());
    ours.put("-chown yarn", "-chown rm");
    ours.put(
        "kinit hdfs",
        "kinit -kt %s %s".formatted(realm.keytab(SecuredHdfs.PRINCIPAL), SecuredHdfs.PRINCIPAL));
    ours.put("kinit ada", "kinit -kt keytab " + user.name());
    ours.put("hadoop-mapreduce-examples.jar", site.examples());
    String page = Files.readString(Distribution.CHECKOUT.resolve("docs/kerberos.md"));
    for (Map.Entry<String, Object> each : ours.entrySet()) {
      page = page.replace(each.getKey(), each.getValue().toString());
    }
    return SHELL_BLOCK.matcher(page).results().map(block -> block.group(1)).toList();
  }

  private static ProcessBuilder script(Workspace host, List<String> blocks) {
    return host.command().command("bash", "-eo", "pipefail", "-c", String.join("", blocks));
  }

  private ProcessBuilder asUser(Workspace host, ProcessBuilder command) {
    String name = user.name();
    Path folder = host.root().resolve(name);
    KerberizedSite.shell(
        host,
        "mkdir %1$s; cp %2$s %1$s/keytab; chown -R %1$s %1$s".formatted(name, realm.keytab(name)));
    command
        .command()
        .addAll(0, List.of("setpriv", "--reuid", name, "--regid", name, "--clear-groups"));
    command.environment().remove("WEFT_HOME");
    command.environment().put("HOME", folder.toString());
    command.environment().put("KRB5CCNAME", folder.resolve("tickets").toString());
    return command.directory(folder.toFile());
  }

  private static Outcome run(Workspace host, ProcessBuilder command) {
    return host.start(command).awaitExit().succeeded();
  }
}
