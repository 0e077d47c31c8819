package io.weft.nm.logs;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.weft.nm.system.SystemPrograms;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Applies a user's regular expressions to the names of logs. A match can take for ever and cannot
 * be interrupted, so it runs in a process of its own, whose CPU time the kernel limits.
 */
public final class NameMatcher {
  private static final int CPU_SECONDS = 2;
  private static final Duration WALL_LIMIT = Duration.ofMinutes(1);

  private NameMatcher() {}

  /** Those that {@code include} finds and {@code exclude} does not. An empty one is not applied. */
  static Set<String> select(String include, String exclude, Set<String> names) throws IOException {
    if (names.isEmpty() || (include.isEmpty() && exclude.isEmpty())) {
      return names;
    }
    List<String> asked = List.copyOf(names);
    SystemPrograms.Result result =
        SystemPrograms.run(command(), question(include, exclude, asked), WALL_LIMIT);
    if (result.exitCode() != 0 || result.output().length() < asked.size()) {
      throw new IOException(
          "its patterns for logs need more than %d s of CPU time, or too much memory"
              .formatted(CPU_SECONDS));
    }
    // The JVM may have printed warnings first.
    String answers = result.output().substring(result.output().length() - asked.size());
    Set<String> selected = new HashSet<>();
    for (int i = 0; i < asked.size(); i++) {
      if (answers.charAt(i) == 'y') {
        selected.add(asked.get(i));
      }
    }
    return selected;
  }

  /** Prints a letter for each name, once it has read them all. */
  public static void main(String[] arguments) throws IOException {
    DataInputStream question = new DataInputStream(System.in);
    Pattern include = Pattern.compile(question.readUTF());
    Pattern exclude = Pattern.compile(question.readUTF());
    StringBuilder answers = new StringBuilder();
    for (int left = question.readInt(); left > 0; left--) {
      String name = question.readUTF();
      boolean isExcluded = !exclude.pattern().isEmpty() && exclude.matcher(name).find();
      answers.append(!isExcluded && include.matcher(name).find() ? 'y' : 'n');
    }
    System.out.write(answers.toString().getBytes(US_ASCII));
    System.out.flush();
  }

  private static byte[] question(String include, String exclude, List<String> names)
      throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream question = new DataOutputStream(bytes);
    question.writeUTF(include);
    question.writeUTF(exclude);
    question.writeInt(names.size());
    for (String name : names) {
      question.writeUTF(name);
    }
    return bytes.toByteArray();
  }

  private static List<String> command() {
    return List.of(
        "sh",
        "-c",
        "ulimit -t " + CPU_SECONDS + "; unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS; exec \"$@\"",
        "sh",
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx32m",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-cp",
        System.getProperty("java.class.path"),
        NameMatcher.class.getName());
  }
}
