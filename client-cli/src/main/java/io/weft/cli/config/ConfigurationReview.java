package io.weft.cli.config;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.weft.bridge.BridgeKeys;
import io.weft.bridge.services.YarnServices;
import io.weft.common.authority.ServicePolicy;
import io.weft.common.cluster.HighAvailability;
import io.weft.common.config.Key;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.rm.hosts.HostConfiguration;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.term.ResourceManagerLimits;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Supplier;

/**
 * What the daemons would make of a configuration. No host is resolved or contacted, and no script
 * is run.
 */
record ConfigurationReview(
    List<String> queues,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> principals,
    List<String> ignored,
    List<String> warnings,
    List<String> errors) {
  static ConfigurationReview of(Settings settings) {
    SortedMap<String, Key<?>> declared = DeclaredKeys.all();
    Set<String> errors = new LinkedHashSet<>();
    declared.values().forEach(key -> failureOf(() -> settings.get(key)).ifPresent(errors::add));
    failureOf(() -> ResourceManagerLimits.from(settings)).ifPresent(errors::add);
    failureOf(() -> HighAvailability.in(settings)).ifPresent(errors::add);
    SchedulerConfiguration.Check scheduler = SchedulerConfiguration.check(settings);
    errors.addAll(scheduler.errors());

    UndeclaredSettings undeclared = UndeclaredSettings.in(settings, declared.keySet());
    List<String> warnings = new ArrayList<>(undeclared.suspects());
    warnings.addAll(scheduler.warnings());
    failureOf(
            () -> {
              BridgeKeys.requireFitForKerberos(settings);
              return settings;
            })
        .ifPresent(errors::add);
    failureOf(() -> warnings.addAll(ServicePolicy.check(settings))).ifPresent(errors::add);
    failureOf(
            () -> {
              List<String> missing = YarnServices.missingClasses(settings);
              // Without the bridge, no application could use them.
              return (settings.get(BridgeKeys.ENABLED) ? errors : warnings).addAll(missing);
            })
        .ifPresent(errors::add);
    // The folder may be meant for another machine, where these files exist.
    failureOf(() -> new HostConfiguration(settings, Runnable::run).read())
        .ifPresent(problem -> warnings.add(problem + " A ResourceManager would not start here."));
    List<String> principals = new ArrayList<>();
    failureOf(
            () -> {
              if (KerberosKeys.isEnabled(settings)) {
                KerberosReview kerberos = new KerberosReview(settings);
                principals.addAll(kerberos.principals());
                warnings.addAll(kerberos.warnings());
                errors.addAll(kerberos.errors());
              }
              return principals;
            })
        .ifPresent(errors::add);
    return new ConfigurationReview(
        scheduler.queues(), principals, undeclared.ignored(), warnings, List.copyOf(errors));
  }

  private static Optional<String> failureOf(Supplier<?> reading) {
    try {
      var unused = reading.get();
      return Optional.empty();
    } catch (WeftException e) {
      return Optional.of(e.getMessage());
    }
  }
}
