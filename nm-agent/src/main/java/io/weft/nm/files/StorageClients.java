package io.weft.nm.files;

import com.google.common.base.Suppliers;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;

/**
 * Finds the {@link StorageClient} behind a URI. Hadoop is loaded for the first that is not local.
 */
public final class StorageClients {
  private static final StorageClient LOCAL = new LocalStorageClient();

  private final Map<String, StorageClient> hadoopByUser = new ConcurrentHashMap<>();
  private final Supplier<Configuration> configuration;

  public StorageClients(Settings settings) {
    this.configuration = Suppliers.memoize(() -> SettingsFiles.toHadoop(settings));
  }

  public StorageClient of(URI uri, String user) {
    return "file".equalsIgnoreCase(uri.getScheme())
        ? LOCAL
        : hadoopByUser.computeIfAbsent(
            user, name -> new HadoopStorageClient(configuration.get(), name));
  }
}
