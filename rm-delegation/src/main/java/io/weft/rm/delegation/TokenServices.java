package io.weft.rm.delegation;

import io.weft.proto.DelegationToken;
import io.weft.proto.StoredToken;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * The services that issue delegation tokens, such as NameNodes. No call blocks, and each ends
 * within a deadline. It fails with a {@code WeftException} whose message holds no secret. The
 * settings are a submission's {@code token_settings}.
 */
public interface TokenServices {
  /** Renews each token once, and adds those that the ResourceManager may get for the user. */
  CompletableFuture<List<StoredToken>> admit(
      String user, List<DelegationToken> tokens, Map<String, String> settings);

  /** Gives the token's new expiry, or nothing if its service no longer knows it. */
  CompletableFuture<OptionalLong> renew(DelegationToken token, Map<String, String> settings);

  /** It succeeds too if the service no longer knows the token. */
  CompletableFuture<Void> cancel(DelegationToken token, Map<String, String> settings);

  /** As a proxy user, gets new tokens from the HDFS that has issued this one. */
  CompletableFuture<List<StoredToken>> replace(
      String user, DelegationToken token, Map<String, String> settings);
}
