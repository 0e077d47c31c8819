package io.weft.rm.delegation;

import com.google.common.base.Throwables;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.delegation.YarnDelegationTokens;
import io.weft.common.text.PlainText;
import io.weft.proto.DelegationToken;
import io.weft.proto.StoredToken;
import java.io.IOException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.security.token.delegation.AbstractDelegationTokenIdentifier;
import org.slf4j.LoggerFactory;

/** Calls the services through Hadoop's own renewers, as the daemon's principal. */
record HadoopTokenServices(
    DelegationPolicy policy,
    UserGroupInformation self,
    Configuration site,
    URI clusterDirectory,
    TimedCalls calls)
    implements TokenServices {
  /** They say where a NameNode is. Other keys could make the daemon load classes or read files. */
  private static final Pattern SETTINGS_OF_USERS =
      Pattern.compile(
          "dfs\\.(nameservices|ha\\.namenodes\\..+|namenode\\.rpc-address\\..+"
              + "|client\\.failover\\.proxy\\.provider\\..+"
              + "|namenode\\.kerberos\\.principal(\\.pattern)?)");

  @Override
  public CompletableFuture<List<StoredToken>> admit(
      String user, List<DelegationToken> tokens, Map<String, String> settings) {
    List<CompletableFuture<StoredToken>> checks =
        tokens.stream()
            .map(
                token ->
                    calls.as(
                        self,
                        token.getService(),
                        () -> check(token, with(settings)),
                        why -> refusal(token, why)))
            .toList();
    return CompletableFuture.allOf(checks.toArray(CompletableFuture<?>[]::new))
        .thenCompose(renewed -> obtainMissing(user, tokens))
        .thenApply(
            added ->
                Stream.concat(checks.stream().map(CompletableFuture::join), added.stream())
                    .toList());
  }

  @Override
  public CompletableFuture<OptionalLong> renew(
      DelegationToken token, Map<String, String> settings) {
    return calls.as(
        self,
        token.getService(),
        () -> {
          try {
            return OptionalLong.of(DelegationTokens.toHadoop(token).renew(with(settings)));
          } catch (IOException e) {
            rethrowUnlessUnknownToken(e);
            return OptionalLong.empty();
          }
        },
        why -> why);
  }

  @Override
  public CompletableFuture<Void> cancel(DelegationToken token, Map<String, String> settings) {
    return calls
        .as(
            self,
            token.getService(),
            () -> {
              try {
                DelegationTokens.toHadoop(token).cancel(with(settings));
              } catch (IOException e) {
                rethrowUnlessUnknownToken(e);
              }
              return token;
            },
            why -> why)
        .thenAccept(cancelled -> {});
  }

  @Override
  public CompletableFuture<List<StoredToken>> replace(
      String user, DelegationToken old, Map<String, String> settings) {
    return calls.as(
        self,
        old.getService(),
        () -> {
          Configuration configuration = with(settings);
          List<StoredToken> fresh = new ArrayList<>();
          for (DelegationToken token :
              obtain(user, List.of(DelegationTokens.issuerOf(old)), List.of(), configuration)) {
            DelegationToken.Builder next = token.toBuilder().setKeep(old.getKeep());
            if (token.getKind().equals(old.getKind())) {
              // The client may spell the NameNode's address in another way.
              next.setAlias(old.getAlias()).setService(old.getService());
            }
            fresh.add(check(next.build(), configuration));
          }
          return fresh;
        },
        this::withProxyRemedy);
  }

  /** For a client that has no ticket, as over REST. One that brought tokens can do without more. */
  private CompletableFuture<List<StoredToken>> obtainMissing(
      String user, List<DelegationToken> present) {
    if (!policy.isProxyUser()) {
      return CompletableFuture.completedFuture(List.of());
    }
    CompletableFuture<List<StoredToken>> obtained =
        calls.as(
            self,
            clusterDirectory.toString(),
            () -> {
              List<URI> needed = List.of(clusterDirectory, FileSystem.getDefaultUri(site));
              List<StoredToken> added = new ArrayList<>();
              for (DelegationToken token : obtain(user, needed, present, site)) {
                added.add(check(token, site));
              }
              return added;
            },
            why -> "Cannot get a delegation token for " + user + ": " + withProxyRemedy(why));
    if (present.stream().noneMatch(token -> token.getKind().equals(DelegationTokens.HDFS_KIND))) {
      return obtained;
    }
    return obtained.exceptionally(
        failure -> {
          LoggerFactory.getLogger(HadoopTokenServices.class)
              .warn("{}", Throwables.getRootCause(failure).getMessage());
          return List.of();
        });
  }

  /** Gets those that the file systems need besides the present ones. */
  private List<DelegationToken> obtain(
      String user,
      List<URI> fileSystems,
      List<DelegationToken> present,
      Configuration configuration)
      throws IOException, InterruptedException {
    Credentials credentials = DelegationTokens.toHadoop(present);
    PrivilegedExceptionAction<Credentials> fetch =
        () -> {
          for (URI uri : fileSystems) {
            try (FileSystem files = FileSystem.newInstance(uri, configuration)) {
              files.addDelegationTokens(policy.principal(), credentials);
            }
          }
          return credentials;
        };
    return DelegationTokens.allIn(UserGroupInformation.createProxyUser(user, self).doAs(fetch))
        .stream()
        .filter(
            token ->
                present.stream().noneMatch(old -> DelegationTokens.areForOneService(old, token)))
        .map(token -> token.toBuilder().setFromResourceManager(true).build())
        .toList();
  }

  /** A token that names no renewer is left alone, which is how a job excludes a file system. */
  private static StoredToken check(DelegationToken given, Configuration configuration)
      throws IOException, InterruptedException {
    StoredToken.Builder stored = StoredToken.newBuilder().setToken(given);
    Token<?> token = DelegationTokens.toHadoop(given);
    // The ResourceManager looks after its own without any call.
    if (given.getKind().equals(YarnDelegationTokens.KIND) || !token.isManaged()) {
      return stored.build();
    }
    if (token.decodeIdentifier() instanceof AbstractDelegationTokenIdentifier identifier) {
      if (identifier.getRenewer().getLength() == 0) {
        return stored.build();
      }
      stored.setIssuedAtMs(identifier.getIssueDate()).setEndsAtMs(identifier.getMaxDate());
    } else {
      stored.setEndsAtMs(Long.MAX_VALUE);
    }
    return stored.setManaged(true).setRenewedUntilMs(token.renew(configuration)).build();
  }

  private Configuration with(Map<String, String> settings) {
    if (settings.isEmpty()) {
      return site;
    }
    Configuration extended = new Configuration(site);
    settings.forEach(
        (key, value) -> {
          // A variable would put one of the daemon's own settings into an error message.
          if (SETTINGS_OF_USERS.matcher(key).matches() && !value.contains("${")) {
            extended.set(key, value);
          }
        });
    return extended;
  }

  private String refusal(DelegationToken token, String why) {
    return ("The ResourceManager cannot renew the application's %s for %s (%s). Submit with a new"
            + " token whose renewer is %s. If that service does not know this principal, list its"
            + " host in mapreduce.job.hdfs-servers.token-renewal.exclude, or get a token with no"
            + " renewer.")
        .formatted(
            PlainText.oneLine(token.getKind()),
            PlainText.oneLine(token.getService()),
            why,
            policy.principal());
  }

  private String withProxyRemedy(String why) {
    return "%s. Check hadoop.proxyuser.%s.* at the NameNode, since %s is true."
        .formatted(why, policy.shortName(), DelegationKeys.PROXY_USER.name());
  }

  private static void rethrowUnlessUnknownToken(IOException failure) throws IOException {
    IOException cause =
        failure instanceof RemoteException remote ? remote.unwrapRemoteException() : failure;
    if (Throwables.getCausalChain(cause).stream().noneMatch(InvalidToken.class::isInstance)) {
      throw failure;
    }
  }
}
