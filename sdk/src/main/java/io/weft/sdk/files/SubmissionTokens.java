package io.weft.sdk.files;

import io.weft.common.delegation.DelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import io.weft.proto.ClusterReport;
import io.weft.proto.DelegationToken;
import io.weft.proto.ErrorCode;
import io.weft.proto.Submission;
import java.io.IOException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;

/** Gets the delegation tokens with which an application reaches secured file systems. */
public final class SubmissionTokens {
  /** The hosts whose tokens the ResourceManager is not to renew, since it is unknown there. */
  private static final String NOT_RENEWED = "mapreduce.job.hdfs-servers.token-renewal.exclude";

  private static final String FILE_SYSTEM_KINDS = DelegationTokens.HDFS_KIND + "|kms-dt";

  private SubmissionTokens() {}

  /**
   * Adds tokens for the cluster's folder, the default file system, the ApplicationMaster's
   * resources and the further file systems. On a cluster without Kerberos it adds none.
   */
  public static Submission addTo(
      Submission submission, ClusterReport cluster, Configuration site, List<String> further) {
    if (cluster.getTokenRenewer().isEmpty()) {
      return submission;
    }
    DelegationTokens.enableKerberosIfIn(site);
    List<String> uris = new ArrayList<>(further);
    uris.add(cluster.getClusterDir());
    uris.add(FileSystem.getDefaultUri(site).toString());
    submission.getMaster().getResourcesList().forEach(resource -> uris.add(resource.getUri()));

    List<DelegationToken> tokens = submission.getTokensList();
    for (String uri : uris) {
      try {
        tokens = withThoseOf(new Path(uri), tokens, cluster, site);
      } catch (IOException | IllegalArgumentException e) {
        throw new WeftException(
            ErrorCode.ACCESS_DENIED,
            ("Cannot get a delegation token of %s for %s (%s). Check that address, and that 'klist'"
                    + " shows a current ticket.")
                .formatted(
                    cluster.getUser(),
                    PlainText.oneLine(uri),
                    PlainText.oneLine(
                        String.valueOf(e.getMessage()).lines().findFirst().orElse(""))),
            e);
      }
    }
    return submission.toBuilder().clearTokens().addAllTokens(tokens).build();
  }

  /** Whether the caller can get new tokens, which one who has only tokens cannot. */
  public static boolean hasTicket() throws IOException {
    UserGroupInformation current = UserGroupInformation.getCurrentUser();
    return Objects.requireNonNullElse(current.getRealUser(), current).hasKerberosCredentials();
  }

  /** Adds the file system's tokens to those that are missing in the credentials. */
  public static void fetch(
      URI fileSystem, ClusterReport cluster, Configuration site, Credentials credentials)
      throws IOException {
    boolean isRenewed =
        !site.getTrimmedStringCollection(NOT_RENEWED).contains(fileSystem.getHost());
    PrivilegedExceptionAction<?> fetch =
        () ->
            FileSystem.get(fileSystem, site)
                .addDelegationTokens(isRenewed ? cluster.getTokenRenewer() : "", credentials);
    UserGroupInformation current = UserGroupInformation.getCurrentUser();
    boolean isGateway = hasTicket() && !current.getShortUserName().equals(cluster.getUser());
    UserGroupInformation owner =
        isGateway ? UserGroupInformation.createProxyUser(cluster.getUser(), current) : current;
    try {
      owner.doAs(fetch);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    } finally {
      if (isGateway) {
        FileSystem.closeAllForUGI(owner);
      }
    }
  }

  /**
   * A caller without a ticket, such as a container, passes on tokens that it still needs itself.
   */
  private static List<DelegationToken> withThoseOf(
      Path path, List<DelegationToken> present, ClusterReport cluster, Configuration site)
      throws IOException {
    Credentials credentials = DelegationTokens.toHadoop(present);
    boolean passesOn = !hasTicket();
    if (passesOn) {
      credentials.mergeAll(UserGroupInformation.getCurrentUser().getCredentials());
    }
    fetch(path.toUri(), cluster, site, credentials);
    return DelegationTokens.union(
        present,
        DelegationTokens.allIn(credentials).stream()
            .filter(token -> !passesOn || token.getKind().matches(FILE_SYSTEM_KINDS))
            .map(token -> token.toBuilder().setKeep(passesOn).build())
            .toList());
  }
}
