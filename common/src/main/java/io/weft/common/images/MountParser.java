package io.weft.common.images;

import io.weft.common.errors.WeftException;
import io.weft.common.text.PlainText;
import io.weft.proto.Mount;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads and checks mounts, which are written {@code SOURCE[:TARGET][:ro|:rw]}. */
public final class MountParser {
  private static final Pattern WRITTEN =
      Pattern.compile("(?<source>[^:]+)(?::(?<target>/[^:]*))?(?::(?<mode>ro|rw))?");

  private MountParser() {}

  public static Mount parse(String text, boolean writableUnlessSaid) {
    Matcher parts = WRITTEN.matcher(text);
    if (!parts.matches()) {
      throw refusal(text, "is not written as PATH, PATH:rw, PATH:/TARGET or PATH:/TARGET:rw");
    }
    String mode = parts.group("mode");
    Mount mount =
        Mount.newBuilder()
            .setSource(parts.group("source"))
            .setTarget(parts.group(parts.group("target") == null ? "source" : "target"))
            .setWritable(mode == null ? writableUnlessSaid : mode.equals("rw"))
            .build();
    check(mount);
    return mount;
  }

  /** Whether its source is allowed is for the node to say. */
  public static void check(Mount mount) {
    if (mount.getSource().isEmpty() || (mount.getSource() + mount.getTarget()).contains("\0")) {
      throw refusal(mount.getSource(), "is not a path");
    }
    Path target = Path.of(mount.getTarget()).normalize();
    if (!target.isAbsolute()) {
      throw refusal(mount.getTarget(), "is not an absolute path");
    }
    if (target.getNameCount() == 0 || Stream.of("/proc", "/sys").anyMatch(target::startsWith)) {
      throw refusal(mount.getTarget(), "would cover /, /proc or /sys. Choose another target");
    }
  }

  private static WeftException refusal(String text, String problem) {
    return WeftException.invalidRequest(
        "The mount '" + PlainText.oneLine(PlainText.shortened(text, 200)) + "' " + problem + ".");
  }
}
