package io.weft.bridge.ipc;

import java.net.InetAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authorize.ImpersonationProvider;
import org.apache.hadoop.security.authorize.ProxyUsers;

/**
 * Has Hadoop's server leave {@code hadoop.proxyuser.*} to the daemon's services, which apply it to
 * each call. That server sees only the relay's address, and would check a connection only once.
 */
final class DeferredImpersonation extends Configured implements ImpersonationProvider {
  static void install() {
    Configuration choice = new Configuration(false);
    choice.setClass(
        CommonConfigurationKeysPublic.HADOOP_SECURITY_IMPERSONATION_PROVIDER_CLASS,
        DeferredImpersonation.class,
        ImpersonationProvider.class);
    ProxyUsers.refreshSuperUserGroupsConfiguration(choice);
  }

  @Override
  public void init(String prefix) {}

  @Override
  public void authorize(UserGroupInformation user, InetAddress address) {}
}
