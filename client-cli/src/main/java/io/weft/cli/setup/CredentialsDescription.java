package io.weft.cli.setup;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.collect.Lists;
import io.weft.cli.output.YarnDetails;
import io.weft.common.cluster.CredentialFile;
import io.weft.common.cluster.Credentials;
import io.weft.common.cluster.CredentialsBundle;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.Token;
import io.weft.common.security.TokenLifetimes;
import io.weft.common.tls.ServerIdentity;
import io.weft.common.tls.Trust;
import io.weft.proto.TokenIdentifier;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads credentials, and tells what they are without showing a secret. */
record CredentialsDescription(List<Part> parts) {
  record Part(CredentialFile file, String text, Object json) {}

  /** The token itself, or the file that has it, is given only by the commands that hand it out. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record TokenJson(
      String role,
      String subject,
      String serial,
      long expiryTime,
      @Nullable String token,
      @Nullable String file) {}

  record AuthorityJson(String subject, long expiryTime) {}

  record CertificateJson(long expiryTime, List<String> hosts) {}

  /** From a file, or from stdin for "-". */
  static CredentialsBundle read(Path file) {
    try {
      return file.toString().equals("-")
          ? CredentialsBundle.read(System.in, "The input")
          : CredentialsBundle.read(file, "Name a file that 'weft credentials' made.");
    } catch (IOException e) {
      throw WeftException.invalidRequest("Cannot read the input (" + e + ").");
    }
  }

  static CredentialsBundle installedIn(Credentials credentials) {
    Map<CredentialFile, String> files = new EnumMap<>(CredentialFile.class);
    for (CredentialFile file : CredentialFile.values()) {
      credentials.read(file).ifPresent(text -> files.put(file, text));
    }
    return new CredentialsBundle(credentials.folder().toString(), files);
  }

  /** Parses every part, and so throws if any is damaged. */
  static CredentialsDescription of(CredentialsBundle bundle) {
    List<Part> parts = new ArrayList<>();
    bundle
        .files()
        .forEach((file, text) -> parts.add(part(file, text, file.fileName() + " in " + bundle)));
    return new CredentialsDescription(parts);
  }

  YarnDetails text(String title) {
    YarnDetails details = new YarnDetails(title);
    parts.forEach(part -> details.add(part.file().fileName(), part.text()));
    return details;
  }

  Map<String, Object> json() {
    return parts.stream().collect(toImmutableMap(part -> part.file().fileName(), Part::json));
  }

  static TokenJson json(TokenIdentifier claims, @Nullable String token, @Nullable String file) {
    return new TokenJson(
        role(claims),
        claims.getSubject(),
        claims.getSerial(),
        claims.getExpiresAtMs(),
        token,
        file);
  }

  private static Part part(CredentialFile file, String text, String origin) {
    return switch (file) {
      case ROOT_KEY -> {
        RootSecrets secrets = RootSecrets.decode(text, origin);
        String both = secrets.old().isPresent() ? ", and the one that it replaces" : "";
        yield new Part(
            file,
            secrets + both,
            Map.of("cluster", secrets.clusterId(), "secret", secrets.number()));
      }
      case USER_TOKEN, NODE_TOKEN -> {
        TokenIdentifier token = Token.decode(text, origin).claims();
        yield new Part(file, describe(token), json(token, null, null));
      }
      case RESOURCE_MANAGERS -> {
        List<String> addresses = text.lines().map(line -> Endpoint.parse(line).toString()).toList();
        yield new Part(file, String.join(", ", addresses), addresses);
      }
      case AUTHORITIES -> authorities(file, Trust.authorities(text, origin).certificates());
      case RESOURCE_MANAGER_CERTIFICATE, NODE_CERTIFICATE, ZOOKEEPER_CERTIFICATE ->
          certificate(file, ServerIdentity.fromPem(text, origin, text, origin));
    };
  }

  private static Part authorities(CredentialFile file, List<X509Certificate> certificates) {
    return new Part(
        file,
        certificates.stream()
            .map(each -> each.getSubjectX500Principal() + until(each.getNotAfter().toInstant()))
            .collect(Collectors.joining("\n")),
        Lists.transform(
            certificates,
            each ->
                new AuthorityJson(
                    each.getSubjectX500Principal().toString(),
                    each.getNotAfter().toInstant().toEpochMilli())));
  }

  private static Part certificate(CredentialFile file, ServerIdentity identity) {
    return new Part(
        file,
        "a certificate for " + String.join(", ", identity.hosts()) + until(identity.expiry()),
        new CertificateJson(identity.expiry().toEpochMilli(), identity.hosts()));
  }

  private static String describe(TokenIdentifier token) {
    return "%s %s, serial %s%s"
        .formatted(
            role(token),
            token.getSubject(),
            token.getSerial(),
            until(TokenLifetimes.time(token.getExpiresAtMs())));
  }

  private static String role(TokenIdentifier token) {
    return token.getRole().name().toLowerCase(Locale.ROOT);
  }

  private static String until(Instant expiry) {
    return (expiry.isAfter(Instant.now()) ? ", until " : ", EXPIRED at ") + expiry;
  }
}
