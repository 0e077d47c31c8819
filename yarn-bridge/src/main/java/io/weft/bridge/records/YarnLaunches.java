package io.weft.bridge.records;

import com.google.common.base.Strings;
import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.launch.YarnLaunch;
import io.weft.common.text.PlainText;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalResource;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryContext;
import org.apache.hadoop.yarn.api.records.ContainerRetryPolicy;
import org.jspecify.annotations.Nullable;

/** What a container is to run, with which files and tokens. */
public final class YarnLaunches {
  private YarnLaunches() {}

  public static LaunchSpec fromYarn(@Nullable ContainerLaunchContext given) {
    ContainerLaunchContext context = YarnIds.required(given, "a launch context");
    requireSupported(context);
    LaunchSpec.Builder launch = YarnLaunch.of(context.getCommands(), context.getEnvironment());
    new TreeMap<>(context.getLocalResources())
        .forEach((link, resource) -> launch.addResources(fromYarn(link, resource)));
    ByteBuffer tokens = context.getTokens();
    ByteString file = tokens == null ? ByteString.EMPTY : ByteString.copyFrom(tokens.duplicate());
    return launch
        .putSecrets(YarnLaunch.CREDENTIALS, CredentialsFormat.write(CredentialsFormat.read(file)))
        .build();
  }

  private static void requireSupported(ContainerLaunchContext context) {
    if (!context.getServiceData().isEmpty()) {
      String services = String.join(", ", context.getServiceData().keySet());
      throw YarnExceptions.unsupported("YARN's auxiliary service " + PlainText.oneLine(services));
    }
    ContainerRetryContext retries = context.getContainerRetryContext();
    if (retries != null && retries.getRetryPolicy() != ContainerRetryPolicy.NEVER_RETRY) {
      throw YarnExceptions.unsupported("Restarting a container on its node");
    }
  }

  private static LocalResource fromYarn(
      String link, org.apache.hadoop.yarn.api.records.LocalResource resource) {
    String name = "the resource '" + PlainText.oneLine(link) + "'";
    String uri;
    try {
      uri =
          YarnIds.required(resource.getResource(), "the URL of " + name)
              .toPath()
              .toUri()
              .toString();
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw WeftException.invalidRequest("The URL of " + name + " is malformed.");
    }
    return LocalResource.newBuilder()
        .setUri(uri)
        .setLinkName(link.startsWith("./") ? link.substring(2) : link)
        .setType(
            switch (YarnIds.required(resource.getType(), "the type of " + name)) {
              case FILE -> LocalResource.Type.FILE;
              case ARCHIVE -> LocalResource.Type.ARCHIVE;
              case PATTERN -> LocalResource.Type.PATTERN;
            })
        .setVisibility(
            switch (YarnIds.required(resource.getVisibility(), "the visibility of " + name)) {
              case APPLICATION -> LocalResource.Visibility.APPLICATION;
              case PRIVATE -> LocalResource.Visibility.PRIVATE;
              case PUBLIC -> LocalResource.Visibility.PUBLIC;
            })
        .setPattern(Strings.nullToEmpty(resource.getPattern()))
        .setSizeBytes(Math.max(0, resource.getSize()))
        .setModifiedAtMs(resource.getTimestamp())
        .build();
  }
}
