package io.weft.nm.files;

import com.google.common.base.Suppliers;
import io.weft.common.config.HadoopConfigurations;
import io.weft.common.config.Settings;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;

/** Finds the {@link Store} behind a URI. Hadoop is loaded for the first that is not local. */
public final class Stores {
  private static final Store LOCAL = new LocalStore();

  private final Map<String, Store> hadoopByUser = new ConcurrentHashMap<>();
  private final Supplier<Configuration> configuration;

  public Stores(Settings settings) {
    this.configuration = Suppliers.memoize(() -> HadoopConfigurations.from(settings));
  }

  public Store of(URI uri, String user) {
    return "file".equalsIgnoreCase(uri.getScheme())
        ? LOCAL
        : hadoopByUser.computeIfAbsent(user, name -> new HadoopStore(configuration.get(), name));
  }
}
