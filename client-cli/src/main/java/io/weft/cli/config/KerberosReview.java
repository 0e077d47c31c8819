package io.weft.cli.config;

import com.google.common.net.InetAddresses;
import io.weft.common.cluster.ClusterFinder;
import io.weft.common.cluster.HighAvailability;
import io.weft.common.cluster.TlsKeys;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.ids.Endpoint;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.kerberos.ServicePrincipal;
import io.weft.rm.store.StoreKeys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.security.HadoopKerberosName;
import org.apache.hadoop.security.authentication.util.KerberosUtil;

/**
 * Holds the daemons' principals against their keytabs and the name rules, with no word to a KDC. A
 * keytab that is not here, or is another host's, is only a warning, since hosts share one folder.
 */
final class KerberosReview {
  private static final String RULES = "hadoop.security.auth_to_local";
  private static final String ANY_HOST = "_HOST";

  private final Settings settings;
  private final List<String> principals = new ArrayList<>();
  private final Set<String> warnings = new LinkedHashSet<>();
  private final Set<String> errors = new LinkedHashSet<>();
  private final boolean hasRules;

  KerberosReview(Settings settings) {
    this.settings = settings;
    this.hasRules = hasConfigFile() && loadRules();
    List<Settings> resourceManagers =
        HighAvailability.in(settings)
            .map(
                group ->
                    group.members().stream().map(each -> group.asMember(each, settings)).toList())
            .orElse(List.of(settings));
    List<Endpoint> addresses = resourceManagers.stream().map(ClusterFinder::listenAddress).toList();
    List<String> hosts = addresses.stream().map(Endpoint::host).toList();
    for (Settings own : resourceManagers) {
      daemon(
          own,
          KerberosKeys.RESOURCE_MANAGER_PRINCIPAL,
          KerberosKeys.RESOURCE_MANAGER_KEYTAB,
          hosts);
      webServer(own, KerberosKeys.WEB_PRINCIPAL, KerberosKeys.WEB_KEYTAB);
      if (own.isSet(StoreKeys.PRINCIPAL)) {
        var unused = inKeytab(own, StoreKeys.PRINCIPAL, StoreKeys.KEYTAB, hosts);
      }
    }
    daemon(settings, KerberosKeys.NODE_PRINCIPAL, KerberosKeys.NODE_KEYTAB, List.of());
    webServer(settings, KerberosKeys.NODE_WEB_PRINCIPAL, KerberosKeys.NODE_WEB_KEYTAB);
    if (!addresses.stream().allMatch(Endpoint::isLoopback)) {
      checkAuthority();
    }
  }

  /** A line for each that was found, with its keytab and the user whom it stands for. */
  List<String> principals() {
    return principals.stream().distinct().toList();
  }

  Set<String> warnings() {
    return warnings;
  }

  Set<String> errors() {
    return errors;
  }

  private boolean hasConfigFile() {
    String file = KerberosKeys.configFile().orElse(KerberosKeys.DEFAULT_CONFIG);
    if (!Files.isReadable(Path.of(file))) {
      warnings.add(
          "%s is missing here, so %s was not checked. %s may name another file."
              .formatted(file, RULES, KerberosKeys.CONFIG_VARIABLE));
      return false;
    }
    return true;
  }

  private boolean loadRules() {
    try {
      HadoopKerberosName.setConfiguration(SettingsFiles.toHadoop(settings));
      return true;
    } catch (IOException | IllegalArgumentException e) {
      errors.add("%s cannot be used: %s".formatted(RULES, e.getMessage()));
      return false;
    }
  }

  private void daemon(
      Settings own, Key<Optional<String>> principalKey, Key<Path> keytabKey, List<String> hosts) {
    if (!own.isSet(principalKey)) {
      errors.add(ServicePrincipal.missing(principalKey).getMessage());
      return;
    }
    for (String principal : inKeytab(own, principalKey, keytabKey, hosts)) {
      Optional<String> user = userOf(principal);
      principals.add(
          principal
              + " in "
              + own.get(keytabKey)
              + user.map(name -> " is the user " + name).orElse(""));
      if (hasRules && user.isEmpty()) {
        errors.add(
            "%s gives %s no user name, so it cannot log in. Add a rule for it."
                .formatted(RULES, principal));
      }
      String realm = principal.substring(principal.indexOf('@') + 1);
      if (hasRules && userOf("someone@" + realm).isEmpty()) {
        warnings.add(
            "%s gives someone@%s no user name, so only those whom it names can sign in."
                .formatted(RULES, realm));
      }
    }
  }

  private void webServer(Settings own, Key<Optional<String>> ownPrincipal, Key<Path> ownKeytab) {
    Key<Optional<String>> principalKey =
        own.isSet(ownPrincipal) ? ownPrincipal : KerberosKeys.HADOOP_WEB_PRINCIPAL;
    Key<Path> keytabKey = own.isSet(ownKeytab) ? ownKeytab : KerberosKeys.HADOOP_WEB_KEYTAB;
    if (!own.isSet(principalKey)) {
      warnings.add(ownPrincipal.name() + " is not set, so that daemon takes no tickets over HTTP.");
      return;
    }
    inKeytab(own, principalKey, keytabKey, List.of())
        .forEach(principal -> principals.add(principal + " in " + own.get(keytabKey)));
  }

  /**
   * The keytab's principals that the key may stand for.
   *
   * @param hosts those on which the daemon runs, or none if it may be any
   */
  private List<String> inKeytab(
      Settings own, Key<Optional<String>> principalKey, Key<Path> keytabKey, List<String> hosts) {
    String pattern = own.get(principalKey).orElseThrow();
    Path keytab = own.get(keytabKey);
    if (!Files.isRegularFile(keytab) || !Files.isReadable(keytab)) {
      warnings.add(
          "The keytab %s (%s) is missing here, or you may not read it, so it was not checked."
              .formatted(keytab, keytabKey.name()));
      return List.of();
    }
    List<String> held = principalsIn(keytab);
    List<String> fitting = held.stream().filter(name -> fits(pattern, name)).sorted().toList();
    if (fitting.isEmpty()) {
      errors.add(
          "The keytab %s has no key for %s, but for %s. Check %s and %s."
              .formatted(
                  keytab,
                  pattern,
                  held.isEmpty() ? "nobody" : String.join(", ", held),
                  principalKey.name(),
                  keytabKey.name()));
    } else if (isForOtherHosts(pattern, fitting, hosts)) {
      warnings.add(
          "The keytab %s has %s, and not the key for %s. A ResourceManager would not start here."
              .formatted(keytab, fitting.get(0), String.join(" or ", hosts)));
    }
    return fitting;
  }

  private List<String> principalsIn(Path keytab) {
    try {
      if (Files.getPosixFilePermissions(keytab).contains(PosixFilePermission.OTHERS_READ)) {
        warnings.add(
            "Every account may read the keytab %s. Run chmod o-r on it.".formatted(keytab));
      }
      return List.of(KerberosUtil.getPrincipalNames(keytab.toString(), Pattern.compile(".*")));
    } catch (IOException | RuntimeException notAKeytab) {
      return List.of();
    }
  }

  /** A host that is given by its address would have to be resolved, so it passes. */
  private static boolean isForOtherHosts(String pattern, List<String> held, List<String> hosts) {
    return !hosts.isEmpty()
        && hosts.stream().noneMatch(InetAddresses::isInetAddress)
        && hosts.stream()
            .map(host -> pattern.replace(ANY_HOST, host.toLowerCase(Locale.ROOT)))
            .noneMatch(own -> held.stream().anyMatch(name -> fits(own, name)));
  }

  private static boolean fits(String pattern, String principal) {
    if (pattern.equals("*")) {
      return principal.startsWith("HTTP/");
    }
    String regex =
        Stream.of(pattern.split(ANY_HOST, -1))
            .map(Pattern::quote)
            .collect(Collectors.joining("[^/@]+"));
    return principal.matches(pattern.contains("@") ? regex : regex + "@.+");
  }

  private Optional<String> userOf(String principal) {
    try {
      return hasRules
          ? Optional.of(new HadoopKerberosName(principal).getShortName())
          : Optional.empty();
    } catch (IOException | IllegalArgumentException noRule) {
      return Optional.empty();
    }
  }

  private void checkAuthority() {
    boolean inFolder =
        settings
            .folder()
            .filter(site -> Files.exists(site.resolve(TlsKeys.SITE_CA_FILE)))
            .isPresent();
    if (!inFolder && !settings.isSet(TlsKeys.CA_FILE)) {
      warnings.add(
          "Users who have only a ticket cannot check the ResourceManager's certificate. Copy the"
              + " cluster's ca.pem into this folder as %s.".formatted(TlsKeys.SITE_CA_FILE));
    }
  }
}
