package io.weft.nm.files;

import com.google.common.base.Suppliers;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.DelegationToken;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Finds the {@link StorageClient} behind a URI. Hadoop is loaded for the first that is not local.
 */
public final class StorageClients {
  private static final StorageClient LOCAL = new LocalStorageClient();

  private final Map<String, StorageClient> hadoopByUser = new ConcurrentHashMap<>();
  private final Supplier<Configuration> configuration;
  private final boolean hasPrincipal;

  /** Takes the place of the clients that merely claim a user's name. */
  private final Optional<StorageClient> secured;

  public StorageClients(Settings settings) {
    this.configuration = Suppliers.memoize(() -> SettingsFiles.toHadoop(settings));
    this.hasPrincipal = KerberosKeys.isEnabled(settings);
    this.secured = Optional.empty();
  }

  private StorageClients(StorageClients plain, StorageClient secured) {
    this.configuration = plain.configuration;
    this.hasPrincipal = plain.hasPrincipal;
    this.secured = Optional.of(secured);
  }

  public StorageClient of(URI uri, String user) {
    if ("file".equalsIgnoreCase(uri.getScheme())) {
      return LOCAL;
    }
    return secured.orElseGet(
        () ->
            hadoopByUser.computeIfAbsent(
                user,
                name ->
                    new HadoopStorageClient(
                        configuration.get(), UserGroupInformation.createRemoteUser(name))));
  }

  /** The clients last only as long as the work, so no task can use another's tokens. */
  <T> T withTokens(String user, List<DelegationToken> tokens, Function<StorageClients, T> work) {
    DelegationTokens.enableKerberosIfIn(configuration.get());
    UserGroupInformation holder = UserGroupInformation.createRemoteUser(user);
    holder.addCredentials(DelegationTokens.toHadoop(tokens));
    try {
      return work.apply(through(new HadoopStorageClient(configuration.get(), holder)));
    } finally {
      BlockingThreads.attempt(
          "close the file systems of " + user, () -> FileSystem.closeAllForUGI(holder));
    }
  }

  StorageClients through(StorageClient client) {
    return new StorageClients(this, client);
  }

  /** For the node's own work, in its own process. With Kerberos that is done as its principal. */
  public StorageClient ofNode(URI uri) throws IOException {
    return hasPrincipal && !"file".equalsIgnoreCase(uri.getScheme())
        ? new HadoopStorageClient(configuration.get(), UserGroupInformation.getLoginUser())
        : of(uri, UnixAccount.OWN.name());
  }
}
