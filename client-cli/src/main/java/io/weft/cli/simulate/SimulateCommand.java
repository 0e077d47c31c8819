package io.weft.cli.simulate;

import static java.util.Objects.requireNonNullElse;

import io.weft.cli.frame.SettingOptions;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.output.AmountParsers;
import io.weft.cli.output.JsonOption;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.Clock;
import io.weft.common.web.DisplayFormats;
import io.weft.rm.scheduler.SchedulerConfiguration;
import io.weft.rm.scheduler.replay.ReplayResult;
import io.weft.rm.scheduler.replay.TraceFile;
import io.weft.rm.scheduler.replay.TraceRules;
import io.weft.rm.scheduler.replay.WorkloadReplay;
import io.weft.rm.scheduler.replay.WorkloadTrace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "simulate",
    description =
        "Replay the cluster's recorded work under today's configuration and under another.",
    footer = "%nIt changes nothing on the cluster.")
public final class SimulateCommand implements Runnable {
  private static final String DEFAULT_PERIOD = "7d";

  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description =
          "A configuration folder. If it holds only a queue file, today's site files apply."
              + " Default: today's configuration.")
  private @Nullable Path folder;

  @Option(
      names = "--since",
      paramLabel = "TIME",
      description = "Replay what was submitted within this time. Default: 7d, or all of a trace.")
  private @Nullable String since;

  @Option(
      names = "--nodes",
      paramLabel = "N",
      description = "Propose so many nodes, of today's kinds.")
  private @Nullable Integer nodes;

  @Option(
      names = "--right-size",
      description = "Propose that recurring work gets the memory that it needed before.")
  private boolean rightSize;

  @Option(
      names = "--trace",
      paramLabel = "FILE",
      description = "Replay this file, and contact no cluster.")
  private @Nullable Path traceFile;

  @Option(
      names = "--baseline",
      paramLabel = "DIR",
      description = "Compare with this folder, in place of today's configuration.")
  private @Nullable Path baselineFolder;

  @Option(
      names = "--starved-after",
      paramLabel = "TIME",
      description = "Name those who wait this long with no task running. Default: 30m.")
  private String starvedAfter = "30m";

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also draw the comparison, as one page.")
  private @Nullable Path page;

  @Mixin private JsonOption format = new JsonOption();
  @Mixin private SettingOptions overrides = new SettingOptions();

  @Override
  public void run() {
    if (nodes != null && (nodes < 1 || nodes > TraceRules.MAX_NODES)) {
      throw WeftException.invalidRequest("--nodes must be from 1 to " + TraceRules.MAX_NODES + ".");
    }
    Duration patience = AmountParsers.duration("--starved-after", starvedAfter);
    Duration period = AmountParsers.duration("--since", requireNonNullElse(since, DEFAULT_PERIOD));
    if (page != null && Files.notExists(page.toAbsolutePath().resolveSibling("."))) {
      throw WeftException.invalidRequest("--html names " + page + ", whose folder does not exist.");
    }
    Settings site =
        baselineFolder == null
            ? overrides.settings()
            : ComparedConfigurations.settingsIn(
                baselineFolder, overrides.settings(), overrides.values());
    Optional<SchedulerConfiguration> proposed =
        Optional.ofNullable(folder)
            .map(dir -> ComparedConfigurations.settingsIn(dir, site, overrides.values()))
            .map(ComparedConfigurations::load);
    SchedulerConfiguration today = ComparedConfigurations.load(site);

    WorkloadTrace trace;
    if (traceFile != null) {
      trace = since == null ? read(traceFile) : read(traceFile).last(period);
    } else {
      try (ClusterSession session = ClusterSession.open(overrides)) {
        trace = RecordedWork.since(Clock.SYSTEM.wallMs() - period.toMillis(), session.client());
        today =
            baselineFolder == null
                ? ComparedConfigurations.inForce(today, session, proposed.isPresent())
                : today;
      }
    }
    if (trace.applications().isEmpty()) {
      throw WeftException.invalidRequest(
          traceFile != null
              ? traceFile + " has no applications."
              : "No application was submitted in the last %s. Give a longer time with --since."
                  .formatted(DisplayFormats.duration(period.toMillis())));
    }
    show(compare(trace, today, proposed.orElse(today), patience));
  }

  private ReplayComparison compare(
      WorkloadTrace trace,
      SchedulerConfiguration today,
      SchedulerConfiguration proposed,
      Duration patience) {
    CompletableFuture<ReplayResult> before =
        CompletableFuture.supplyAsync(
            () -> WorkloadReplay.of(trace, today, new WorkloadReplay.Options(patience, false)));
    boolean differs = folder != null || nodes != null || rightSize;
    ReplayResult after =
        differs
            ? WorkloadReplay.of(
                nodes == null ? trace : trace.onNodes(nodes),
                proposed,
                new WorkloadReplay.Options(patience, rightSize))
            : before.join();

    return new ReplayComparison(
        trace.applications().size(),
        trace.tasks(),
        trace.firstSubmittedAtMs(),
        trace.lastSubmittedAtMs(),
        patience.toMillis(),
        new ReplayComparison.Side(describeToday(), before.join()),
        new ReplayComparison.Side(describeProposal(), after));
  }

  private String describeToday() {
    return baselineFolder == null
        ? "the present configuration"
        : "the configuration in " + baselineFolder;
  }

  private String describeProposal() {
    return (folder == null ? describeToday() : "the configuration in " + folder)
        + (rightSize ? " with right sizes" : "");
  }

  private void show(ReplayComparison comparison) {
    format.print(() -> ComparisonText.of(comparison), () -> ComparisonText.json(comparison));
    if (page != null) {
      try {
        Files.writeString(page, ComparisonPage.html(comparison));
      } catch (IOException e) {
        throw WeftException.invalidRequest("Cannot write %s: %s.".formatted(page, e));
      }
    }
  }

  private static WorkloadTrace read(Path file) {
    try {
      return TraceFile.read(file);
    } catch (NoSuchFileException e) {
      throw WeftException.invalidRequest(
          "There is no file " + file + ". 'weft usage --trace FILE' writes a trace.");
    } catch (IOException e) {
      throw WeftException.invalidRequest("Cannot read %s: %s.".formatted(file, e.getMessage()));
    }
  }
}
