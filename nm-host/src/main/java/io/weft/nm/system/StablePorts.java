package io.weft.nm.system;

import io.weft.common.errors.WeftException;
import io.weft.common.rpc.Binding;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** Keeps a node's ports across restarts, where nothing else has taken them meanwhile. */
public final class StablePorts {
  private StablePorts() {}

  /** Listens on the former port if that is free, and else on any. */
  public static <T> T reclaim(Binding former, Function<Binding, T> listen) {
    try {
      return listen.apply(former);
    } catch (WeftException taken) {
      if (former.advertised().port() == 0) {
        throw taken;
      }
      T listener = listen.apply(former.onPort(0));
      LoggerFactory.getLogger(StablePorts.class)
          .warn("The node's former address {} is taken, so it uses another port", former);
      return listener;
    }
  }
}
