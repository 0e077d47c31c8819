package io.weft.nm.services;

import com.google.protobuf.ByteString;
import io.weft.common.config.Settings;
import io.weft.common.containers.AuxiliaryService;
import io.weft.common.containers.LocalApplication;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.logging.PlainText;
import io.weft.common.rpc.Endpoint;
import io.weft.nm.system.Workers;
import io.weft.proto.ErrorCode;
import io.weft.proto.LaunchSpec;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** Runs every {@link AuxiliaryService} on the class path. */
public final class AuxiliaryServices implements AutoCloseable {
  private final Map<String, AuxiliaryService> running = new TreeMap<>();
  private final Map<String, Integer> ports = new TreeMap<>();

  /** Starts each on the port that it had in the node's last run, if it can. */
  public void start(Settings settings, String host, Map<String, Integer> formerPorts) {
    for (AuxiliaryService service :
        ServiceLoader.load(AuxiliaryService.class, AuxiliaryService.class.getClassLoader())) {
      Endpoint former = new Endpoint(host, formerPorts.getOrDefault(service.name(), 0));
      ports.put(service.name(), Ports.reclaim(former, at -> service.start(settings, at)));
      running.put(service.name(), service);
    }
  }

  public Map<String, Integer> ports() {
    return Map.copyOf(ports);
  }

  public void applicationArrived(LocalApplication application, LaunchSpec spec) {
    for (Map.Entry<String, ByteString> data : spec.getServiceDataMap().entrySet()) {
      AuxiliaryService service = running.get(data.getKey());
      if (service == null) {
        throw new WeftException(
            ErrorCode.NOT_SUPPORTED,
            "This node has no auxiliary service named '%s'. It has %s."
                .formatted(PlainText.oneLine(data.getKey()), running.keySet()));
      }
      service.applicationArrived(application, data.getValue().toByteArray());
    }
  }

  public void applicationFinished(ApplicationId application) {
    running.forEach(
        (name, service) ->
            Workers.attempt("notify " + name, () -> service.applicationFinished(application)));
  }

  @Override
  public void close() {
    running.forEach((name, service) -> Workers.attempt("stop " + name, service::close));
  }
}
