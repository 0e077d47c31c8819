package io.weft.nm.files;

import com.google.common.base.Suppliers;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.nm.accounts.UnixAccount;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Finds the {@link StorageClient} behind a URI. Hadoop is loaded for the first that is not local.
 */
public final class StorageClients {
  private static final StorageClient LOCAL = new LocalStorageClient();

  private final Map<String, StorageClient> hadoopByUser = new ConcurrentHashMap<>();
  private final Supplier<Configuration> configuration;
  private final boolean hasPrincipal;

  public StorageClients(Settings settings) {
    this.configuration = Suppliers.memoize(() -> SettingsFiles.toHadoop(settings));
    this.hasPrincipal = KerberosKeys.isEnabled(settings);
  }

  public StorageClient of(URI uri, String user) {
    return "file".equalsIgnoreCase(uri.getScheme())
        ? LOCAL
        : hadoopByUser.computeIfAbsent(
            user,
            name ->
                new HadoopStorageClient(
                    configuration.get(), UserGroupInformation.createRemoteUser(name)));
  }

  /** For the node's own work, in its own process. With Kerberos that is done as its principal. */
  public StorageClient ofNode(URI uri) throws IOException {
    return hasPrincipal && !"file".equalsIgnoreCase(uri.getScheme())
        ? new HadoopStorageClient(configuration.get(), UserGroupInformation.getLoginUser())
        : of(uri, UnixAccount.OWN.name());
  }
}
