package io.weft.nm.auxiliary;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.containers.AuxiliaryService;
import io.weft.common.containers.LocalApplication;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.launch.YarnLaunch;
import io.weft.common.loop.Clock;
import io.weft.common.rpc.Binding;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.text.PlainText;
import io.weft.nm.core.ContainerPlan;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.StablePorts;
import io.weft.proto.ErrorCode;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.LocalApplicationRecord;
import io.weft.proto.ServiceAnswer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.AuxiliaryServiceHelper;

/**
 * A node's auxiliary services. Each {@link AuxiliaryService} on the class path runs in the node's
 * own process. Each {@link ServiceDefinition} gets a process, which outlives a restart of the node.
 */
public final class AuxiliaryServices implements AutoCloseable {
  private final Map<String, AuxiliaryService> inProcess = new TreeMap<>();
  private final Map<String, ServiceSupervisor> supervised = new TreeMap<>();
  private final long createdAtMs = Clock.SYSTEM.wallMs();
  private final ServiceLauncher launcher;

  /** They can be told of applications before they start, and so never turn a known one away. */
  public AuxiliaryServices(
      List<ServiceDefinition> definitions, ServiceLauncher launcher, BlockingThreads workers) {
    this.launcher = launcher;
    ServiceLoader.load(AuxiliaryService.class, AuxiliaryService.class.getClassLoader())
        .forEach(service -> inProcess.put(service.name(), service));
    definitions.forEach(
        service ->
            supervised.put(service.name(), new ServiceSupervisor(service, launcher, workers)));
  }

  /** Tells them of an application that an earlier run of the node had, and of its containers. */
  public void inherit(
      LocalApplication application,
      LocalApplicationRecord record,
      List<GrantIdentifier> containers) {
    applicationArrived(application, record.getUser(), record.getServiceDataMap());
    supervised.values().forEach(service -> containers.forEach(service::containerArrived));
  }

  /**
   * Starts each that is in this process on the port that it had in the node's last run, if it can,
   * and returns the ports. The others start in the background.
   */
  public Map<String, Integer> start(
      Settings settings, Binding node, Map<String, Integer> formerPorts) {
    Map<String, Integer> ports = new TreeMap<>();
    for (AuxiliaryService service : inProcess.values()) {
      Binding former = node.onPort(formerPorts.getOrDefault(service.name(), 0));
      ports.put(service.name(), StablePorts.reclaim(former, at -> service.start(settings, at)));
    }
    Sets.difference(launcher.recorded(), supervised.keySet()).forEach(this::remove);
    supervised.forEach(
        (name, service) -> {
          if (!service.definition().onDemand()
              || service.isNeeded()
              || launcher.recorded().contains(name)) {
            service.start();
          }
        });
    return ports;
  }

  /**
   * Blocks until these services run, and have heard of all that has happened so far.
   *
   * @throws WeftException {@code NOT_SUPPORTED} if the node lacks one, or it cannot start
   */
  public void require(Collection<String> serviceDataKeys) {
    for (String key : serviceDataKeys) {
      if (key.startsWith(YarnLaunch.SERVICE_PREFIX)) {
        requireSupervised(key.substring(YarnLaunch.SERVICE_PREFIX.length()));
      } else if (!inProcess.containsKey(key)) {
        throw absent(key, inProcess.keySet(), "Run the application without it.");
      }
    }
  }

  /**
   * Blocks until the services that the launch names have heard of it.
   *
   * @param folders the application's, one on each disk
   */
  public void containerArrived(LocalApplication application, ContainerPlan plan, List<Path> folders)
      throws IOException {
    if (!supervised.isEmpty() && plan.spec().getConvention().equals(YarnLaunch.CONVENTION)) {
      for (Path folder : folders) {
        launcher.openToServices(folder);
      }
    }
    applicationArrived(application, plan.user(), plan.spec().getServiceDataMap());
    supervised.values().forEach(service -> service.containerArrived(plan.grant()));
    require(plan.spec().getServiceDataMap().keySet());
  }

  public void containerEnded(ContainerId container) {
    supervised.values().forEach(service -> service.containerEnded(container));
  }

  public void applicationFinished(ApplicationId application) {
    inProcess.forEach(
        (name, service) ->
            BlockingThreads.attempt(
                "notify " + name, () -> service.applicationFinished(application)));
    supervised.values().forEach(service -> service.applicationFinished(application));
  }

  /** What each service with a running process of its own has last said, by its name. */
  public SortedMap<String, ServiceAnswer> running() {
    SortedMap<String, ServiceAnswer> running = new TreeMap<>();
    supervised.forEach((name, service) -> service.answer().ifPresent(it -> running.put(name, it)));
    return running;
  }

  /** When each service that runs was started, by its name. */
  public SortedMap<String, Long> startTimesMs() {
    SortedMap<String, Long> times =
        new TreeMap<>(Maps.transformValues(running(), ServiceAnswer::getStartedAtMs));
    inProcess.keySet().forEach(name -> times.putIfAbsent(name, createdAtMs));
    return times;
  }

  /** The variables in which containers find those services' metadata, as on YARN. */
  public Map<String, String> variables() {
    Map<String, String> variables = new TreeMap<>();
    running()
        .forEach(
            (name, answer) ->
                variables.put(
                    AuxiliaryServiceHelper.NM_AUX_SERVICE + name,
                    Base64.getEncoder().encodeToString(answer.getMetadata().toByteArray())));
    return variables;
  }

  /** Empty unless some cannot start. */
  public String problem() {
    return supervised.values().stream()
        .map(ServiceSupervisor::problem)
        .filter(problem -> !problem.isEmpty())
        .collect(Collectors.joining(" "));
  }

  /** Ends the processes, for a node that leaves no application to a successor. */
  public void stopProcesses() {
    supervised.values().forEach(ServiceSupervisor::close);
    launcher.recorded().forEach(this::remove);
  }

  /** Leaves the processes running. */
  @Override
  public void close() {
    inProcess.forEach((name, service) -> BlockingThreads.attempt("stop " + name, service::close));
    supervised.values().forEach(ServiceSupervisor::close);
  }

  private void applicationArrived(
      LocalApplication application, String user, Map<String, ByteString> serviceData) {
    serviceData.forEach(
        (name, data) -> {
          AuxiliaryService service = inProcess.get(name);
          if (service != null) {
            service.applicationArrived(application, data.toByteArray());
          }
        });
    supervised.forEach(
        (name, service) ->
            service.applicationArrived(
                application.id(), user, serviceData.get(YarnLaunch.SERVICE_PREFIX + name)));
  }

  private void requireSupervised(String name) {
    ServiceSupervisor service = supervised.get(name);
    if (service == null) {
      throw absent(
          name,
          supervised.keySet(),
          "Add it to %s on every node, or run the application without it."
              .formatted(YarnConfiguration.NM_AUX_SERVICES));
    }
    try {
      service.delivered().join();
    } catch (CompletionException e) {
      throw RpcErrors.fromWire(e);
    }
  }

  private static WeftException absent(String name, Set<String> present, String remedy) {
    return new WeftException(
        ErrorCode.NOT_SUPPORTED,
        "This node has no auxiliary service named '%s'. It has %s. %s"
            .formatted(PlainText.shortened(PlainText.oneLine(name), 200), present, remedy));
  }

  private void remove(String name) {
    BlockingThreads.attempt("stop " + name, () -> launcher.remove(name));
  }
}
