package io.weft.mr.master;

import io.weft.common.authority.Caller;
import io.weft.common.authority.Service;
import io.weft.common.authority.ServicePolicy;
import io.weft.common.authority.ServicePolicyKeys;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;

/** The service ACLs as a job's master has them on YARN: from the file on its class path. */
final class JobServicePolicy {
  private volatile ServicePolicy policy = ServicePolicy.OPEN;

  /** For before anybody is told of the master's port, or given a token for it. */
  void load(Configuration job) {
    if (job.getBoolean(ServicePolicyKeys.ENABLED.name(), false)) {
      Configuration withFile = new Configuration(job);
      withFile.addResource(ServicePolicy.FILE);
      policy = ServicePolicy.of(withFile.getValByRegex("^security\\."));
    }
  }

  void require(Service service, Caller caller) {
    String user = caller.token().getSubject();
    Set<String> groups =
        policy.namesGroups(service)
            ? UserGroupInformation.createRemoteUser(user).getGroupsSet()
            : Set.of();
    policy.require(service, caller, user, groups);
  }
}
