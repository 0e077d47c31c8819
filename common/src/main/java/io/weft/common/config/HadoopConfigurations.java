package io.weft.common.config;

import org.apache.hadoop.conf.Configuration;

/** Hands the operator's settings to Hadoop's file-system clients and group mapping. */
public final class HadoopConfigurations {
  private HadoopConfigurations() {}

  /** Hadoop's defaults, overlaid with these settings. Slow enough to be worth keeping. */
  public static Configuration from(Settings settings) {
    Configuration configuration = new Configuration();
    settings.entries().forEach((name, entry) -> configuration.set(name, entry.value()));
    return configuration;
  }
}
