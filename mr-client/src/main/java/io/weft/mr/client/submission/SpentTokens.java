package io.weft.mr.client.submission;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import io.weft.common.delegation.DelegationTokens;
import io.weft.proto.ClusterReport;
import io.weft.proto.DelegationToken;
import io.weft.sdk.files.SubmissionTokens;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.Credentials;

/**
 * The tokens that this process has submitted with a job, whose end cancels them. A driver that runs
 * one JobConf several times would submit them again, since Hadoop's client fetches no token for a
 * file system that has one.
 */
final class SpentTokens {
  private static final Cache<ByteString, Boolean> IDENTIFIERS =
      CacheBuilder.newBuilder().maximumSize(10_000).build();

  private SpentTokens() {}

  static void replaceAndSpend(Credentials credentials, ClusterReport cluster, Configuration job)
      throws IOException {
    for (DelegationToken token : DelegationTokens.allIn(credentials)) {
      if (token.getKind().equals(DelegationTokens.HDFS_KIND)
          && IDENTIFIERS.getIfPresent(token.getIdentifier()) != null
          && SubmissionTokens.hasTicket()) {
        Credentials fresh = new Credentials();
        SubmissionTokens.fetch(DelegationTokens.issuerOf(token), cluster, job, fresh);
        DelegationTokens.putAll(DelegationTokens.allIn(fresh), credentials);
      }
    }
    DelegationTokens.allIn(credentials).forEach(it -> IDENTIFIERS.put(it.getIdentifier(), true));
  }
}
