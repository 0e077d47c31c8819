package io.weft.system.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.ids.ApplicationId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a command ended, and what it printed. */
public record Outcome(String command, int exitCode, String stdout, String stderr) {
  private static final Pattern APPLICATION_ID = Pattern.compile("application_\\d+_\\d+");

  @CanIgnoreReturnValue
  public Outcome succeeded() {
    assertThat(exitCode).as("%s", this).isZero();
    return this;
  }

  @CanIgnoreReturnValue
  public Outcome failed() {
    assertThat(exitCode).as("%s", this).isNotZero();
    return this;
  }

  /** It failed, and said why without a stack trace. */
  @CanIgnoreReturnValue
  public Outcome refusedWith(String... phrases) {
    assertThat(failed().stderr).as("%s", this).contains(phrases).doesNotContain("\tat ");
    return this;
  }

  /** The first application that the output names. */
  public ApplicationId application() {
    return firstApplicationIn(stderr + stdout);
  }

  /** The value of a counter that a job's client printed under this display name. */
  public long counter(String displayName) {
    Matcher line = Pattern.compile("\t" + Pattern.quote(displayName) + "=(\\d+)").matcher(stderr);
    assertThat(line.find()).as("counter '%s' in %s", displayName, this).isTrue();
    return Long.parseLong(line.group(1));
  }

  static ApplicationId firstApplicationIn(String output) {
    Matcher id = APPLICATION_ID.matcher(output);
    assertThat(id.find()).as("an application id in: %s", output).isTrue();
    return ApplicationId.parse(id.group());
  }

  @Override
  public String toString() {
    return "'%s' exited with %d%n--- stdout%n%s--- stderr%n%s"
        .formatted(command, exitCode, stdout, stderr);
  }
}
