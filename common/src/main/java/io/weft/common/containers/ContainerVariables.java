package io.weft.common.containers;

/** The environment that a NodeManager gives every container. The first block is YARN's. */
public final class ContainerVariables {
  public static final String CONTAINER_ID = "CONTAINER_ID";
  public static final String NODE_HOST = "NM_HOST";
  public static final String NODE_PORT = "NM_PORT";
  public static final String USER = "USER";

  /** The application's folders on this node, comma-separated. They last until it finishes. */
  public static final String LOCAL_DIRS = "LOCAL_DIRS";

  /** The container's folder for logs. Its stdout and stderr are files there. */
  public static final String LOG_DIRS = "LOG_DIRS";

  /**
   * Under Kerberos, the file with the container's delegation tokens, which the node keeps current.
   */
  public static final String TOKEN_FILE = "HADOOP_TOKEN_FILE_LOCATION";

  /** The folder with a file for each secret of the launch. */
  public static final String SECRETS_DIR = "WEFT_SECRETS_DIR";

  public static final String MEMORY_MB = "WEFT_MEMORY_MB";
  public static final String VCORES = "WEFT_VCORES";

  /**
   * A program that takes the arguments of {@code java}, and runs it with this node's installation
   * of weft on the class path. The NodeManager passes it on from its own environment.
   */
  public static final String JAVA = "WEFT_JAVA";

  /** The class-data archive that {@link #JAVA} maps, once it exists. Passed on likewise. */
  public static final String CLASS_ARCHIVE = "WEFT_CLASS_ARCHIVE";

  /** The node's configuration folder. */
  public static final String CONF_DIR = "WEFT_CONF_DIR";

  /** The secret that holds an ApplicationMaster's {@code MasterBootstrap}. */
  public static final String MASTER_SECRET = "master";

  /** The secret in which the node puts the certificates of the cluster's CA, if there is one. */
  public static final String AUTHORITIES_SECRET = "cluster-ca.pem";

  /** The interface on which the node listens, if that is not its own host's. */
  public static final String BIND_HOST = "WEFT_BIND_HOST";

  /** The other accounts that the node trusts to run daemons on loopback, comma-separated. */
  public static final String TRUSTED_ACCOUNTS = "WEFT_TRUSTED_ACCOUNTS";

  private ContainerVariables() {}
}
