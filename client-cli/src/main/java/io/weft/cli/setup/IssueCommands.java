package io.weft.cli.setup;

import io.weft.cli.frame.CommonArguments;
import io.weft.cli.output.JsonOption;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.ClusterKeys;
import io.weft.common.cluster.CredentialsBundle;
import io.weft.common.cluster.CredentialsIssuer;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.SettingsFiles;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.HostNames;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that make a file for each daemon or user that they are given. */
final class IssueCommands {
  private static final String INSTALL_ON_HOSTS =
      "Take each to its host, run 'weft credentials install FILE' there, and delete it: it is secret.";

  private IssueCommands() {}

  @Command(
      name = "resourcemanager",
      description = "Make a ResourceManager's file: the root secret, a certificate and the CA's.")
  static final class ResourceManager extends ForHosts {
    @Override
    CredentialsBundle issue(CredentialsIssuer issuer, List<String> names) {
      return issuer.resourceManager(names, life.duration());
    }
  }

  @Command(
      name = "node",
      description =
          "Make a node's file: a token and a certificate for that host alone, the CA's, and the"
              + " ResourceManagers' addresses.")
  static final class Node extends ForHosts {
    @Override
    CredentialsBundle issue(CredentialsIssuer issuer, List<String> names) {
      return issuer.node(names, resourceManagers(issuer), life.duration());
    }
  }

  @Command(
      name = "user",
      description =
          "Make a user's file, which is all that their client needs: a token, the CA's"
              + " certificate and the ResourceManagers' addresses.")
  static final class User extends IssueCommand {
    @Parameters(arity = "1..*", paramLabel = "USER", description = "Who the holder acts as.")
    private List<String> users = new ArrayList<>();

    @Option(names = "--admin", description = "Make the holder a cluster administrator.")
    private boolean administrator;

    @Override
    public void run() {
      CredentialsIssuer issuer = issuer();
      List<Endpoint> addresses = resourceManagers(issuer);
      for (String user : users) {
        add("user-" + user, issuer.user(user, administrator, addresses, life.duration()));
      }
      deliver(
          "Its user runs 'weft credentials install FILE', or points WEFT_TOKEN_FILE at it."
              + " Whoever holds it acts as them.");
    }
  }

  @Command(
      name = "zookeeper",
      description = "Make a ZooKeeper server's file: a certificate and the CA's.")
  static final class ZooKeeper extends ForHosts {
    @Override
    CredentialsBundle issue(CredentialsIssuer issuer, List<String> names) {
      return issuer.zooKeeper(names, life.duration());
    }
  }

  private static CredentialsIssuer issuer() {
    return new CredentialsIssuer(WeftHome.current().credentials(), SettingsFiles.current());
  }

  /** Makes a file for each host, which is named after the command and the host. */
  abstract static class ForHosts extends IssueCommand {
    @Parameters(
        arity = "1..*",
        paramLabel = "HOST",
        description = "The name or IP address by which other machines reach it.")
    private List<String> hosts = new ArrayList<>();

    @Option(
        names = "--alias",
        paramLabel = "NAME",
        split = CommonArguments.BETWEEN_NAMES,
        splitSynopsisLabel = ",",
        description = "For one host: further names for its certificate.")
    private List<String> aliases = new ArrayList<>();

    /** The host's own name comes first. */
    abstract CredentialsBundle issue(CredentialsIssuer issuer, List<String> names);

    @Override
    public void run() {
      CredentialsIssuer issuer = issuer();
      if (hosts.size() > 1 && !aliases.isEmpty()) {
        throw WeftException.invalidRequest(
            "--alias is for one host, or each could pose as the others. Run the command for each.");
      }
      String kind = getClass().getAnnotation(Command.class).name();
      for (String host : hosts) {
        List<String> names =
            Stream.concat(Stream.of(host), aliases.stream())
                .map(HostNames::requireDialable)
                .distinct()
                .toList();
        add(kind + "-" + names.get(0), issue(issuer, names));
      }
      deliver(INSTALL_ON_HOSTS);
    }
  }

  /** What has been made, and the options for all of it. */
  abstract static class IssueCommand implements Runnable {
    private final Map<String, CredentialsBundle> made = new LinkedHashMap<>();

    @Mixin LifetimeOption life = new LifetimeOption();
    @Mixin private DestinationOptions destination = new DestinationOptions();
    @Mixin private JsonOption format = new JsonOption();

    @Option(names = "--install", description = "For one name: install it in this WEFT_HOME.")
    private boolean install;

    @Option(
        names = "--resourcemanagers",
        paramLabel = "HOST[:PORT]",
        split = CommonArguments.BETWEEN_NAMES,
        splitSynopsisLabel = ",",
        description = "The cluster's ResourceManagers (default: those that are configured).")
    private List<String> addresses = new ArrayList<>();

    void add(String name, CredentialsBundle bundle) {
      made.put(name + ".weft", bundle);
    }

    List<Endpoint> resourceManagers(CredentialsIssuer issuer) {
      if (!addresses.isEmpty()) {
        return addresses.stream()
            .map(address -> Endpoint.parse(address, ClusterKeys.DEFAULT_PORT))
            .toList();
      }
      return new ClusterFinder(WeftHome.current())
          .find(issuer.settings())
          .orElseThrow(
              () ->
                  WeftException.invalidConfiguration(
                      "The file must say where the ResourceManagers are. Name them in"
                          + " yarn-site.xml, or with --resourcemanagers."));
    }

    void deliver(String nextStep) {
      if (!install) {
        Map<String, String> texts = new LinkedHashMap<>();
        made.forEach(
            (name, bundle) ->
                texts.put(name, bundle.encode("For " + bundle + " of a weft cluster. Secret.")));
        destination.deliver(texts, nextStep, format);
      } else if (made.size() == 1 && !destination.isGiven()) {
        made.values().forEach(bundle -> CredentialsCommand.Install.install(bundle, format));
      } else {
        throw WeftException.invalidRequest("--install is for one name, and writes no other file.");
      }
    }
  }
}
