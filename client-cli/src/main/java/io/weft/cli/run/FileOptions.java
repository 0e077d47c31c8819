package io.weft.cli.run;

import com.google.common.io.Files;
import io.weft.common.containers.ArchiveKind;
import io.weft.common.errors.WeftException;
import io.weft.proto.LocalResource;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The options of {@code weft run} that bring files along. */
final class FileOptions {
  private static final Pattern URI = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*://.*");

  /** A path on this machine, which is copied, or the URI of a file that the nodes can read. */
  record Attachment(String source, String linkName, LocalResource.Type type) {
    boolean isShared() {
      return URI.matcher(source).matches();
    }

    boolean isStdin() {
      return source.matches("/dev/stdin|/(dev|proc/self)/fd/0");
    }
  }

  @Option(
      names = {"-f", "--file"},
      paramLabel = "PATH[#NAME]",
      description = "Put a file or folder into each member's working folder.")
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--archive",
      paramLabel = "PATH[#NAME]",
      description = "Likewise, unpacked: zip, jar, tar, tar.gz, tar.bz2, tar.xz or tar.zst.")
  private List<String> archives = new ArrayList<>();

  @Option(
      names = "--file-system",
      paramLabel = "URI",
      description = "Under Kerberos, a further file system that the command needs a token for.")
  private List<String> fileSystems = new ArrayList<>();

  List<String> fileSystems() {
    for (String uri : fileSystems) {
      if (!URI.matcher(uri).matches()) {
        throw WeftException.invalidRequest(
            "--file-system: '" + uri + "' is not a URI such as hdfs://namenode:8020.");
      }
    }
    return fileSystems;
  }

  List<Attachment> attachments() {
    List<Attachment> all =
        Stream.concat(
                files.stream().map(file -> parse(file, LocalResource.Type.FILE)),
                archives.stream().map(archive -> parse(archive, LocalResource.Type.ARCHIVE)))
            .toList();
    Set<String> names = new HashSet<>();
    for (Attachment attachment : all) {
      check(attachment);
      if (!names.add(attachment.linkName())) {
        throw WeftException.invalidRequest(
            "Two files would be named '" + attachment.linkName() + "'. Rename one with PATH#NAME.");
      }
    }
    return all;
  }

  private static Attachment parse(String text, LocalResource.Type type) {
    int mark = text.lastIndexOf('#');
    if (mark < 0 || new File(text).exists()) {
      return new Attachment(
          text, new File(Files.simplifyPath(new File(text).getAbsolutePath())).getName(), type);
    }
    return new Attachment(text.substring(0, mark), text.substring(mark + 1), type);
  }

  private static void check(Attachment attachment) {
    String source = attachment.source();
    // An unset variable of a script would otherwise stand for the current folder.
    if (source.isEmpty()) {
      throw WeftException.invalidRequest("-f and --archive need a path, and were given none.");
    }
    if (!attachment.isShared()) {
      ShippingCheck.require(Path.of(source));
    }
    if (attachment.type() == LocalResource.Type.ARCHIVE && ArchiveKind.of(source).isEmpty()) {
      throw WeftException.invalidRequest(
          "%s is not named as an archive is (%s). Rename it, or pass it with --file."
              .formatted(source, String.join(", ", ArchiveKind.endings())));
    }
    String name = attachment.linkName();
    if (name.isEmpty() || name.startsWith("/") || ("/" + name + "/").contains("/../")) {
      throw WeftException.invalidRequest(
          "'" + name + "' is not a name inside the working folder. Write " + source + "#NAME.");
    }
    if (name.equals("tmp")) {
      throw WeftException.invalidRequest(
          "The working folder has a 'tmp' of its own, for TMPDIR. Write " + source + "#NAME.");
    }
  }
}
