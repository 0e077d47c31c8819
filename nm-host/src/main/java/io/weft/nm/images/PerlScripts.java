package io.weft.nm.images;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import io.weft.nm.accounts.UnixAccount;
import io.weft.nm.system.SystemPrograms;
import io.weft.proto.Mount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command lines of parent.pl and enter.pl, which make system calls that no shell can. */
final class PerlScripts {
  /** Goes before the name of each variable that enter.pl is to set. */
  static final String DISGUISE = "WEFT_SET_";

  /** Perl knows system calls only by their numbers. */
  private record SystemCalls(int prctl, int unshare, int setns) {}

  private static final Map<String, SystemCalls> BY_ARCHITECTURE =
      Map.of(
          "amd64", new SystemCalls(157, 272, 308),
          "aarch64", new SystemCalls(167, 97, 268),
          "riscv64", new SystemCalls(167, 97, 268),
          "ppc64le", new SystemCalls(171, 282, 350),
          "s390x", new SystemCalls(172, 303, 339));

  /** Where an image has the node's Perl, with its libraries and their loader. */
  private static final Path INSIDE = Path.of("/.weft/perl");

  private static final Pattern LINKED = Pattern.compile("(?:(\\S+) => )?(/\\S+) \\(0x");
  private static final String PARENT = read("parent.pl");
  private static final String ENTER = read("enter.pl");

  private PerlScripts() {}

  static boolean knowThisMachine() {
    return BY_ARCHITECTURE.containsKey(System.getProperty("os.arch"));
  }

  /**
   * What {@link #start} needs in an image, which may have no program of its own but the command.
   */
  static List<Mount> mountsOf(Path perl) throws IOException {
    List<Mount> mounts =
        new ArrayList<>(List.of(OciBundle.mount(perl, INSIDE.resolve("perl"), false)));
    Matcher linked = LINKED.matcher(SystemPrograms.output("ldd", perl.toString()));
    while (linked.find()) {
      String name = linked.group(1);
      Path inside = INSIDE.resolve(name == null || name.startsWith("/") ? "loader" : name);
      mounts.add(OciBundle.mount(Path.of(linked.group(2)), inside, false));
    }
    return mounts;
  }

  /** Goes before the runtime's command line. */
  static List<String> parent(Path pidFile, boolean guardsCgroups) {
    return words("perl", "-e", PARENT, "--", pidFile, guardsCgroups ? 1 : 0, calls().prctl());
  }

  /** Goes before a container's command, inside its image. */
  static List<String> start(UnixAccount account) {
    return words(
        INSIDE.resolve("loader"),
        "--library-path",
        INSIDE,
        INSIDE.resolve("perl"),
        "-e",
        ENTER,
        "--",
        calls().prctl(),
        "start",
        calls().unshare(),
        account.uid(),
        account.gid());
  }

  /** Goes before a further command, on the node. */
  static List<String> join(Path bundle, Path workFolder) {
    return words(
        "perl", "-e", ENTER, "--", calls().prctl(), "join", calls().setns(), bundle, workFolder);
  }

  private static List<String> words(Object... words) {
    return Stream.of(words).map(Object::toString).toList();
  }

  private static SystemCalls calls() {
    return Objects.requireNonNull(BY_ARCHITECTURE.get(System.getProperty("os.arch")));
  }

  private static String read(String name) {
    try {
      return Resources.toString(Resources.getResource(PerlScripts.class, name), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
