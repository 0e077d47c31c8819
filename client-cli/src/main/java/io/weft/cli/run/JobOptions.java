package io.weft.cli.run;

import io.weft.cli.frame.CommonArguments;
import io.weft.cli.output.AmountParsers;
import io.weft.common.errors.WeftException;
import io.weft.common.resources.Resources;
import io.weft.proto.LaunchSpec;
import io.weft.proto.shell.ShellJob;
import io.weft.shell.client.PipedCommand;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code weft run} that say how the members run. */
final class JobOptions {
  private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  @Option(
      names = {"-n", "--count"},
      paramLabel = "N",
      description = "How many members to run (default: 1).")
  private int count = 1;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description =
          "For each member (default: 512m). auto or auto:SIZE starts with what earlier runs needed, and exact:SIZE never does.")
  private String memory = "512m";

  @Option(names = "--vcores", paramLabel = "N", description = "For each member (default: 1).")
  private int vcores = 1;

  @Option(names = "--gpus", paramLabel = "N", description = "For each member.")
  private int gpus;

  @Option(
      names = "--resource",
      paramLabel = "NAME=N",
      description = "Any other resource, for each member.")
  private Map<String, Long> otherResources = new LinkedHashMap<>();

  @Option(names = "--label", paramLabel = "LABEL", description = "Run on nodes with this label.")
  private String label = "";

  @Option(
      names = {"-e", "--env"},
      paramLabel = "NAME[=VALUE]",
      description = "Set a variable, or pass on the value that it has here.")
  private List<String> variables = new ArrayList<>();

  @Option(
      names = "--only",
      paramLabel = "INDEXES",
      description = "Run just these of the N members, such as 3,17-20.")
  private @Nullable String only;

  @Option(names = "--max-parallel", paramLabel = "M", description = "Run at most M at a time.")
  private int maxParallel;

  @Option(
      names = "--retries",
      paramLabel = "N",
      description = "Run a failed member, or its whole gang, again, up to N times.")
  private int retries;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Stop a member that runs longer, such as 90s or 2h.")
  private String timeout = "0";

  @Option(
      names = "--grace",
      paramLabel = "TIME",
      description = "How long a member that is stopped has from SIGTERM to SIGKILL.")
  private String grace = "0";

  @Option(
      names = "--gang",
      description = "Start all members together or none, and stop all if one fails.")
  private boolean gang;

  ShellJob.Builder job(List<String> command) {
    command.forEach(CommonArguments::requireText);
    if (command.get(0).isEmpty()) {
      throw WeftException.invalidRequest("The command's name is empty. Is a variable unset?");
    }
    // A script whose list came out empty must not run every member.
    if (only != null && only.isBlank()) {
      throw WeftException.invalidRequest("--only names no member. Leave it out to run all.");
    }
    Duration period = AmountParsers.duration("--grace", grace);
    LaunchSpec.Builder launch =
        LaunchSpec.newBuilder()
            .setArgv(PipedCommand.of(command, period))
            .setGraceMs(period.toMillis());
    variables.forEach(variable -> set(variable, launch));
    return ShellJob.newBuilder()
        .setLaunch(launch)
        .setCount(count)
        .setOnly(Objects.requireNonNullElse(only, ""))
        .setResources(resources().toProto())
        .setLabel(label)
        .setMaxParallel(maxParallel)
        .setRetries(retries)
        .setTimeoutMs(AmountParsers.duration("--timeout", timeout).toMillis())
        .setGang(gang);
  }

  MemoryOption memory() {
    return MemoryOption.parse(memory);
  }

  private Resources resources() {
    Resources resources = Resources.of(memory().memoryMb(), vcores).with(Resources.GPU, gpus);
    for (Map.Entry<String, Long> other : otherResources.entrySet()) {
      resources = resources.with(other.getKey(), other.getValue());
    }
    if (resources.hasNegative()) {
      throw WeftException.invalidRequest(
          "A member cannot have a negative amount: " + resources + ".");
    }
    return resources;
  }

  private static void set(String variable, LaunchSpec.Builder launch) {
    String[] parts = variable.split("=", 2);
    String name = parts[0];
    if (!VARIABLE_NAME.matcher(name).matches()) {
      throw WeftException.invalidRequest(
          "--env: '" + name + "' is not a variable's name. Use letters, digits and '_'.");
    }
    String value = parts.length == 2 ? parts[1] : System.getenv(name);
    if (value == null) {
      throw WeftException.invalidRequest(
          "--env: " + name + " is not set here. Export it, or write " + name + "=VALUE.");
    }
    CommonArguments.requireText(value);
    launch.putEnvironment(name, value);
  }
}
