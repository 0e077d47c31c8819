package io.weft.rm.delegation;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.config.Settings;
import io.weft.common.config.SettingsFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.function.BiFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;

/** All that a ResourceManager has under Kerberos to deal with Hadoop's services. */
public record DelegationServices(
    DelegationPolicy policy, TokenServices services, UserFileRelay files) {
  private static final int RELAY_THREADS = 16;

  /**
   * For a daemon that has logged in.
   *
   * @param pools makes a pool of threads from its purpose and size
   */
  public static DelegationServices of(
      Settings settings, URI clusterDirectory, BiFunction<String, Integer, ExecutorService> pools) {
    Configuration site = SettingsFiles.toHadoop(settings);
    SecurityUtil.setConfiguration(site);
    // A call that fails is repeated later, and must not hold a thread meanwhile.
    site.setInt(CommonConfigurationKeysPublic.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 1);
    UserGroupInformation self;
    try {
      self = UserGroupInformation.getLoginUser();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    DelegationPolicy policy =
        DelegationPolicy.of(
            settings, self.getUserName(), self.getShortUserName(), clusterDirectory);
    int threads = settings.get(DelegationKeys.THREADS);
    TimedCalls tokenCalls = new TimedCalls(pools.apply("token renewals", threads), threads);
    TimedCalls fileCalls =
        new TimedCalls(pools.apply("reads for nodes", RELAY_THREADS), RELAY_THREADS);
    return new DelegationServices(
        policy,
        new HadoopTokenServices(policy, self, site, clusterDirectory, tokenCalls),
        new UserFileRelay(
            policy, self, site, ClusterDirectory.of(clusterDirectory.toString()), fileCalls));
  }
}
