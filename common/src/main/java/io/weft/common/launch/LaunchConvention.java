package io.weft.common.launch;

import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import io.weft.proto.ErrorCode;
import io.weft.proto.LaunchSpec;
import java.util.ServiceLoader;

/**
 * Hands an ApplicationMaster what its {@code MasterBootstrap} holds, in the form that another
 * system would. Implementations are found through {@link ServiceLoader}.
 */
public interface LaunchConvention {
  /** What a launch that needs it gives as its {@code convention}. */
  String name();

  /** Runs on the node's loop, so it must not block. It may throw a {@link WeftException}. */
  LaunchSpec complete(LaunchSpec master, Settings node);

  /** The launch, completed by the convention that it names, if any. */
  static LaunchSpec applyTo(LaunchSpec master, Settings node) {
    if (master.getConvention().isEmpty()) {
      return master;
    }
    for (LaunchConvention convention :
        ServiceLoader.load(LaunchConvention.class, LaunchConvention.class.getClassLoader())) {
      if (convention.name().equals(master.getConvention())) {
        return convention.complete(master, node);
      }
    }
    throw new WeftException(
        ErrorCode.NOT_SUPPORTED,
        "This node knows no launch convention named '%s'."
            .formatted(PlainText.oneLine(master.getConvention())));
  }
}
