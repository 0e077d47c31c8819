package io.weft.rm.web.rest;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import io.weft.common.delegation.CredentialsFormat;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.launch.YarnLaunch;
import io.weft.common.resources.Resources;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalResource;
import io.weft.proto.LogPatterns;
import io.weft.proto.ResourcesProto;
import io.weft.proto.Submission;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;

/** Reads the body of {@code POST /apps}. The command runs as it would under YARN. */
final class SubmissionReader {
  private static final Map<String, LocalResource.Type> TYPES =
      Map.of(
          "FILE", LocalResource.Type.FILE,
          "ARCHIVE", LocalResource.Type.ARCHIVE,
          "PATTERN", LocalResource.Type.PATTERN);

  private static final Map<String, LocalResource.Visibility> VISIBILITIES =
      Map.of(
          "APPLICATION", LocalResource.Visibility.APPLICATION,
          "PRIVATE", LocalResource.Visibility.PRIVATE,
          "PUBLIC", LocalResource.Visibility.PUBLIC);

  private SubmissionReader() {}

  static Submission read(RequestBody body) {
    RequestBody spec = body.get("am-container-spec");
    if (!body.get("reservation-id").text("").isEmpty()) {
      throw WeftException.invalidRequest(
          "Reservations (reservation-id) are not supported by weft.");
    }
    String label = body.get("app-node-label-expression").text("");
    Submission.Builder submission =
        Submission.newBuilder()
            .setId(ApplicationId.parse(body.get("application-id").text()).toProto())
            .setName(body.get("application-name").text("N/A"))
            .setType(body.get("application-type").text("YARN"))
            .addAllTags(body.get("tags").texts("tag"))
            .addAllTags(body.get("application-tags").texts("tag"))
            .setQueue(body.get("queue").text(""))
            .setPriority(Math.max(0, body.get("priority").count(0)))
            .setMaxAttempts(Math.max(0, body.get("max-app-attempts").count(0)))
            .setAttemptFailuresValidityMs(
                Math.max(0, body.get("attempt-failures-validity-interval").number(0)))
            .setKeepContainersAcrossAttempts(
                body.get("keep-containers-across-application-attempts").flag())
            .setUnmanaged(body.get("unmanaged-AM").flag())
            .setWaitsForCapacity(true)
            .setWorkerLabel(label)
            .setLabel(body.get("am-container-node-label-expression").text(label));
    if (body.get("log-aggregation-context").isPresent()) {
      submission.setLogPatterns(logPatterns(body.get("log-aggregation-context")));
    }
    Map<String, String> acls =
        Maps.transformValues(spec.get("application-acls").entries(), acl -> acl.text(""));
    submission
        .setViewAcl(acls.getOrDefault("VIEW_APP", ""))
        .setModifyAcl(acls.getOrDefault("MODIFY_APP", ""));
    Credentials credentials = credentials(spec.get("credentials"));
    RequestBody cancels = body.get("cancel-tokens-when-complete");
    submission
        .addAllTokens(DelegationTokens.allIn(credentials))
        .setKeepTokens(cancels.isPresent() && !cancels.flag());
    if (!submission.getUnmanaged()) {
      submission
          .setMasterResources(resources(body.get("resource").required()))
          .setMaster(launch(spec.required(), credentials));
    }
    return submission.build();
  }

  private static LogPatterns logPatterns(RequestBody logs) {
    return LogPatterns.newBuilder()
        .setInclude(logs.get("log-include-pattern").text(""))
        .setExclude(logs.get("log-exclude-pattern").text(""))
        .setRolledInclude(logs.get("rolled-log-include-pattern").text(""))
        .setRolledExclude(logs.get("rolled-log-exclude-pattern").text(""))
        .build();
  }

  private static ResourcesProto resources(RequestBody resource) {
    Resources amounts =
        Resources.of(resource.get("memory").number(0), resource.get("vCores").number(0));
    for (RequestBody other :
        resource.get("resourceInformations").get("resourceInformation").items()) {
      String name = other.get("name").text();
      if (amounts.get(name) == 0) {
        amounts = amounts.with(name, other.get("value").number(0));
      }
    }
    return amounts.toProto();
  }

  private static LaunchSpec launch(RequestBody spec, Credentials credentials) {
    LaunchSpec.Builder launch =
        YarnLaunch.of(
            spec.get("commands").texts("command"),
            Maps.transformValues(spec.get("environment").entries(), value -> value.text("")));
    spec.get("local-resources")
        .entries()
        .forEach((name, file) -> launch.addResources(file(name, file)));
    spec.get("service-data")
        .entries()
        .forEach(
            (service, data) ->
                launch.putServiceData(
                    YarnLaunch.SERVICE_PREFIX + service, ByteString.copyFrom(data.base64())));
    if (spec.get("credentials").isPresent()) {
      launch.putSecrets(YarnLaunch.CREDENTIALS, CredentialsFormat.write(credentials));
    }
    return launch.build();
  }

  private static LocalResource file(String name, RequestBody file) {
    return LocalResource.newBuilder()
        .setLinkName(name)
        .setUri(file.get("resource").text())
        .setType(file.get("type").choice(TYPES, LocalResource.Type.FILE))
        .setVisibility(
            file.get("visibility").choice(VISIBILITIES, LocalResource.Visibility.APPLICATION))
        .setPattern(file.get("pattern").text(""))
        .setSizeBytes(file.get("size").number(0))
        .setModifiedAtMs(file.get("timestamp").number(0))
        .build();
  }

  private static Credentials credentials(RequestBody given) {
    Credentials credentials = new Credentials();
    given
        .get("secrets")
        .entries()
        .forEach((alias, secret) -> credentials.addSecretKey(new Text(alias), secret.base64()));
    given
        .get("tokens")
        .entries()
        .forEach((alias, token) -> credentials.addToken(new Text(alias), token(token)));
    return credentials;
  }

  /** Hadoop's own reader would allocate whatever length a token claims for its parts. */
  private static Token<?> token(RequestBody encoded) {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(encoded.base64()));
    try {
      return new Token<>(part(in), part(in), new Text(part(in)), new Text(part(in)));
    } catch (IOException e) {
      throw WeftException.invalidRequest("'" + encoded.path() + "' is not one of Hadoop's tokens.");
    }
  }

  private static byte[] part(DataInputStream in) throws IOException {
    int length = WritableUtils.readVInt(in);
    if (length < 0 || length > in.available()) {
      throw new EOFException();
    }
    return in.readNBytes(length);
  }
}
