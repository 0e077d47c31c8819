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
  /** The number of prctl(2), which Perl cannot call by name. */
  static final Map<String, Integer> PRCTL =
      Map.of("amd64", 157, "aarch64", 167, "riscv64", 167, "ppc64le", 171, "s390x", 172);

  private static final Pattern LOG_LINE = Pattern.compile(".*?level=\\w+ msg=\"(.*)\"\\s*");

  /** Starts the bundle's container, and ends with its command. */
  public List<String> start(Path bundle, String name, UnixAccount account) {
    List<String> words = cleanEnvironment();
    // runc would move the command out of its cgroups if it could, and has no option against that.
    boolean guardsCgroups = !isCrun() && account.isOwn();
    if (guardsCgroups) {
      words.addAll(List.of("unshare", "--user", "--map-current-user", "--keep-caps", "--mount"));
    }
    words.addAll(
        List.of(
            "perl",
            bundle.resolve(OciBundle.PARENT_SCRIPT).toString(),
            bundle.toString(),
            guardsCgroups ? "1" : "0",
            String.valueOf(PRCTL.get(System.getProperty("os.arch")))));
    words.addAll(runtime(bundle));
    words.addAll(
        List.of(
            "--log=" + bundle.resolve("log"),
            "run",
            "--detach",
            "--no-new-keyring",
            "--pid-file=" + bundle.resolve("pid"),
            "--bundle=" + bundle,
            name));
    return words;
  }

  /** Runs a further command in that container, with its variables. */
  public List<String> enter(
      Path bundle,
      String name,
      Path workFolder,
      List<String> command,
      boolean terminal,
      Map<String, String> variables) {
    List<String> words = cleanEnvironment();
    words.addAll(runtime(bundle));
    words.addAll(List.of("exec", "--cwd=" + workFolder));
    if (terminal) {
      words.add("--tty");
    }
    variables.forEach((variable, value) -> words.add("--env=" + variable + "=" + value));
    words.add(name);
    words.addAll(command);
    return words;
  }

  /** runc insists on a user with the id 0, and an account can map no other id than its own. */
  long idInside(long onNode) {
    return isCrun() ? onNode : 0;
  }

  /** Without the time and the level with which these tools log an error. */
  static String message(String line) {
    Matcher logged = LOG_LINE.matcher(line);
    return (logged.matches() ? logged.group(1).replace("\\\"", "\"") : line).strip();
  }

  private static List<String> cleanEnvironment() {
    return new ArrayList<>(List.of("/usr/bin/env", "-i", "PATH=" + ImageTools.SEARCH_PATH));
  }

  private List<String> runtime(Path bundle) {
    return List.of(
        program.toString(),
        "--root=" + bundle.resolve("state"),
        isCrun() ? "--cgroup-manager=disabled" : "--rootless=true");
  }

  private boolean isCrun() {
    return program.getFileName().toString().contains("crun");
  }
}
