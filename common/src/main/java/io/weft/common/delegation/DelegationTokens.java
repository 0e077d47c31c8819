package io.weft.common.delegation;

import com.google.protobuf.ByteString;
import io.weft.proto.DelegationToken;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;

/** Converts delegation tokens between Hadoop's classes and weft's messages. */
public final class DelegationTokens {
  public static final String HDFS_KIND = "HDFS_DELEGATION_TOKEN";

  /** Begins the service of a token for a pair of NameNodes. */
  private static final String NAMESERVICE_PREFIX = "ha-hdfs:";

  private DelegationTokens() {}

  /** Hadoop looks only at the class path, which need not have the site's files on it. */
  public static void enableKerberosIfIn(Configuration site) {
    if (SecurityUtil.getAuthenticationMethod(site)
            == UserGroupInformation.AuthenticationMethod.KERBEROS
        && !UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.setConfiguration(site);
      SecurityUtil.setConfiguration(site);
    }
  }

  public static List<DelegationToken> allIn(Credentials credentials) {
    return credentials.getTokenMap().entrySet().stream()
        .filter(entry -> !entry.getValue().isPrivate())
        .sorted(Map.Entry.comparingByKey())
        .map(entry -> fromHadoop(entry.getKey(), entry.getValue()))
        .toList();
  }

  public static DelegationToken fromHadoop(Text alias, Token<?> token) {
    return DelegationToken.newBuilder()
        .setAlias(alias.toString())
        .setKind(token.getKind().toString())
        .setService(token.getService().toString())
        .setIdentifier(ByteString.copyFrom(token.getIdentifier()))
        .setPassword(ByteString.copyFrom(token.getPassword()))
        .build();
  }

  public static Token<?> toHadoop(DelegationToken token) {
    return new Token<>(
        token.getIdentifier().toByteArray(),
        token.getPassword().toByteArray(),
        new Text(token.getKind()),
        new Text(token.getService()));
  }

  public static Credentials toHadoop(List<DelegationToken> tokens) {
    Credentials credentials = new Credentials();
    putAll(tokens, credentials);
    return credentials;
  }

  /** Each takes the place of any for the same service, under whichever alias that has. */
  public static void putAll(List<DelegationToken> tokens, Credentials credentials) {
    for (DelegationToken token : tokens) {
      List<String> aliases =
          allIn(credentials).stream()
              .filter(old -> areForOneService(old, token))
              .map(DelegationToken::getAlias)
              .toList();
      for (String alias : aliases.isEmpty() ? List.of(token.getAlias()) : aliases) {
        credentials.addToken(new Text(alias), toHadoop(token));
      }
    }
  }

  /** The preferred ones, and those of the others that are for further services. */
  public static List<DelegationToken> union(
      List<DelegationToken> preferred, List<DelegationToken> others) {
    List<DelegationToken> all = new ArrayList<>(preferred);
    others.stream()
        .filter(other -> preferred.stream().noneMatch(token -> areForOneService(token, other)))
        .forEach(all::add);
    return all;
  }

  public static boolean areForOneService(DelegationToken first, DelegationToken second) {
    return first.getKind().equals(second.getKind())
        && first.getService().equals(second.getService());
  }

  /** The file system that has issued a token of {@link #HDFS_KIND}. */
  public static URI issuerOf(DelegationToken token) {
    return URI.create("hdfs://" + token.getService().replaceFirst("^" + NAMESERVICE_PREFIX, ""));
  }
}
