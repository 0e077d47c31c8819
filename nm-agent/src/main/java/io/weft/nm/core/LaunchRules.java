package io.weft.nm.core;

import com.google.common.base.Splitter;
import io.weft.common.errors.WeftException;
import io.weft.common.images.ImageReference;
import io.weft.common.images.MountParser;
import io.weft.common.text.PlainText;
import io.weft.proto.Image;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalResource;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a launch must satisfy before any of it reaches a path or a shell. */
final class LaunchRules {
  private static final int MAX_RESOURCES = 20_000;
  private static final int MAX_SECRETS = 1_000;
  private static final int MAX_MOUNTS = 100;
  private static final int MAX_NAME_CHARS = 1_024;

  private LaunchRules() {}

  static void check(LaunchSpec spec) {
    require(
        spec.getArgv().getValuesCount() > 0 || !spec.getShell().isBlank(), "it has no command.");
    require(
        spec.getResourcesCount() <= MAX_RESOURCES && spec.getSecretsCount() <= MAX_SECRETS,
        "it has more than " + MAX_RESOURCES + " resources or " + MAX_SECRETS + " secrets.");
    require(
        Stream.of(
                spec.getArgv().getValuesList(),
                List.of(spec.getShell()),
                spec.getEnvironmentMap().keySet(),
                spec.getEnvironmentMap().values())
            .flatMap(texts -> texts.stream())
            .noneMatch(text -> text.contains("\0")),
        "its command or environment has a NUL character, which no process can be given.");
    String forInterface = spec.getInterfaceVariable().getName();
    require(
        !spec.hasInterfaceVariable() || forInterface.matches("\\w+"),
        quoted(forInterface) + " cannot name a variable.");
    for (String name : spec.getEnvironmentMap().keySet()) {
      require(!name.isEmpty() && !name.contains("="), quoted(name) + " cannot name a variable.");
    }
    require(
        spec.getCredentialsSecret().isEmpty() || spec.containsSecrets(spec.getCredentialsSecret()),
        "it has no secret " + quoted(spec.getCredentialsSecret()) + " for its credentials.");
    for (String name : spec.getSecretsMap().keySet()) {
      require(
          staysInside(name) && !name.contains("/"),
          "the secret " + quoted(name) + " is not a plain file name.");
    }
    if (spec.hasImage()) {
      checkImage(spec.getImage(), spec.getArgv().getValuesCount());
    }
    checkLinks(spec.getResourcesList().stream().map(LocalResource::getLinkName).toList());
  }

  private static void checkImage(Image image, int words) {
    var unused = ImageReference.parse(image.getReference());
    require(image.getMountsCount() <= MAX_MOUNTS, "it has more than " + MAX_MOUNTS + " mounts.");
    image.getMountsList().forEach(MountParser::check);
    require(
        image.getInnerWords() >= 0 && image.getInnerWords() <= words,
        "more words are to run in its image than its command has.");
  }

  private static void checkLinks(List<String> links) {
    Set<String> taken = new HashSet<>();
    for (String link : links) {
      require(
          staysInside(link),
          "the link name " + quoted(link) + " is not a plain path inside the working folder.");
      require(taken.add(link), "two resources have the link name " + quoted(link) + ".");
    }
    for (String link : links) {
      for (int end = link.indexOf('/'); end >= 0; end = link.indexOf('/', end + 1)) {
        require(
            !taken.contains(link.substring(0, end)),
            "the link name " + quoted(link) + " lies inside another resource.");
      }
    }
  }

  private static boolean staysInside(String path) {
    return path.length() <= MAX_NAME_CHARS
        && !path.contains("\0")
        && Splitter.on('/')
            .splitToStream(path)
            .noneMatch(part -> part.isEmpty() || part.equals(".") || part.equals(".."));
  }

  private static String quoted(String text) {
    return "'" + PlainText.oneLine(text.substring(0, Math.min(text.length(), 200))) + "'";
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw WeftException.invalidRequest("The launch is refused: " + otherwise);
    }
  }
}
