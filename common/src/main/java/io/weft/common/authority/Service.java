package io.weft.common.authority;

/** One of Hadoop's protocols that hadoop-policy.xml has keys for, and that weft has a match for. */
public enum Service {
  CLIENTS("security.applicationclient.protocol"),
  ADMINISTRATION("security.resourcemanager-administration.protocol"),
  FAILOVER("security.ha.service.protocol"),
  MASTERS("security.applicationmaster.protocol"),
  CONTAINERS("security.containermanagement.protocol"),
  NODES("security.resourcetracker.protocol"),
  JOB_CLIENTS("security.job.client.protocol"),
  JOB_TASKS("security.job.task.protocol"),
  JOB_HISTORY("security.mrhs.client.protocol");

  private final String prefix;

  Service(String prefix) {
    this.prefix = prefix;
  }

  /** Of its keys' names. */
  String prefix() {
    return prefix;
  }
}
