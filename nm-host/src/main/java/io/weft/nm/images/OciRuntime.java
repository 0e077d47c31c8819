package io.weft.nm.images;

import io.weft.nm.accounts.UnixAccount;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The command lines of runc and crun. They run as the container's user, and touch no cgroup. */
public record OciRuntime(Path program) {
  private static final Pattern LOG_LINE = Pattern.compile(".*?level=\\w+ msg=\"(.*)\"\\s*");

  /** Starts the bundle's container, and ends with its command. */
  public List<String> start(Path bundle, String name, UnixAccount account) {
    List<String> words = cleanEnvironment();
    // runc would move the command out of its cgroups if it could, and has no option against that.
    boolean guardsCgroups = !isCrun() && account.isOwn();
    if (guardsCgroups) {
      words.addAll(List.of("unshare", "--user", "--map-current-user", "--keep-caps", "--mount"));
    }
    words.addAll(PerlScripts.parent(bundle.resolve("pid"), guardsCgroups));
    words.addAll(
        List.of(
            program.toString(),
            "--root=" + bundle.resolve("state"),
            isCrun() ? "--cgroup-manager=disabled" : "--rootless=true",
            "run",
            "--detach",
            "--no-new-keyring",
            "--pid-file=" + bundle.resolve("pid"),
            "--bundle=" + bundle,
            name));
    return words;
  }

  /**
   * Runs a further command in that container, with its variables and these. The runtime cannot do
   * that, since the container's command has left the user namespace that it made.
   */
  public static List<String> enter(
      Path bundle, Path workFolder, List<String> command, Map<String, String> variables) {
    List<String> words = cleanEnvironment();
    variables.forEach((name, value) -> words.add(name + "=" + value));
    words.addAll(PerlScripts.join(bundle, workFolder));
    words.addAll(command);
    return words;
  }

  /** Without the time and the level with which these tools log an error. */
  static String message(String line) {
    Matcher logged = LOG_LINE.matcher(line);
    return (logged.matches() ? logged.group(1).replace("\\\"", "\"") : line).strip();
  }

  private static List<String> cleanEnvironment() {
    return new ArrayList<>(List.of("/usr/bin/env", "-i", "PATH=" + ImageTools.SEARCH_PATH));
  }

  public boolean isCrun() {
    return program.getFileName().toString().contains("crun");
  }
}
