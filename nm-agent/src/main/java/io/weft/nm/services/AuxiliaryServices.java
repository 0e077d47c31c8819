package io.weft.nm.services;

import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.containers.AuxiliaryService;
import io.weft.common.containers.LocalApplication;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.rpc.Binding;
import io.weft.common.text.PlainText;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.ErrorCode;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** Runs every {@link AuxiliaryService} on the class path. */
public final class AuxiliaryServices implements AutoCloseable {
  private final Map<String, AuxiliaryService> services = new TreeMap<>();

  /** They can be told of applications before they start, and so never turn a known one away. */
  public AuxiliaryServices() {
    ServiceLoader.load(AuxiliaryService.class, AuxiliaryService.class.getClassLoader())
        .forEach(service -> services.put(service.name(), service));
  }

  /** Starts each on the port that it had in the node's last run, if it can. Returns the ports. */
  public Map<String, Integer> start(
      Settings settings, Binding node, Map<String, Integer> formerPorts) {
    Map<String, Integer> ports = new TreeMap<>();
    for (AuxiliaryService service : services.values()) {
      Binding former = node.onPort(formerPorts.getOrDefault(service.name(), 0));
      ports.put(service.name(), StablePorts.reclaim(former, at -> service.start(settings, at)));
    }
    return ports;
  }

  public void applicationArrived(
      LocalApplication application, Map<String, ByteString> serviceData) {
    for (Map.Entry<String, ByteString> data : serviceData.entrySet()) {
      AuxiliaryService service = services.get(data.getKey());
      if (service == null) {
        throw new WeftException(
            ErrorCode.NOT_SUPPORTED,
            "This node has no auxiliary service named '%s'. It has %s."
                .formatted(PlainText.oneLine(data.getKey()), services.keySet()));
      }
      service.applicationArrived(application, data.getValue().toByteArray());
    }
  }

  public void applicationFinished(ApplicationId application) {
    services.forEach(
        (name, service) ->
            BlockingThreads.attempt(
                "notify " + name, () -> service.applicationFinished(application)));
  }

  @Override
  public void close() {
    services.forEach((name, service) -> BlockingThreads.attempt("stop " + name, service::close));
  }
}
