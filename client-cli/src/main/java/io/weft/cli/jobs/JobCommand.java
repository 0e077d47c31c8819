package io.weft.cli.jobs;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.cli.output.Json;
import io.weft.common.errors.WeftException;
import io.weft.mr.client.ClusterConnection;
import io.weft.mr.client.ClusterJobs;
import io.weft.mr.client.JobIds;
import io.weft.mr.client.MapReduceOnWeft;
import io.weft.mr.client.RemoteJob;
import io.weft.mr.client.submission.JobPriorities;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.proto.NodeState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "job",
    customSynopsis = "weft job ACTION [OPTIONS]",
    description = "List, inspect and kill MapReduce jobs, running or finished.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE)
public final class JobCommand extends SessionCommand {
  private enum HistoryFormat {
    HUMAN,
    JSON
  }

  /** The forms of the command. A command line has exactly one. */
  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        arity = "0..1",
        paramLabel = "all",
        description = "List those that have not ended, or all.")
    @Nullable String list;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "JOB",
        description = "Print its state, progress and counters.")
    @Nullable String status;

    @Option(
        names = {"-counter", "--counter"},
        arity = "3",
        paramLabel = "JOB GROUP NAME",
        hideParamSyntax = true,
        description = "Print one counter.")
    List<String> counter = new ArrayList<>();

    @Option(
        names = {"-history", "--history"},
        arity = "1..2",
        paramLabel = "[all] JOB",
        hideParamSyntax = true,
        description = "Print its timings, counters and failed attempts, or all attempts.")
    List<String> history = new ArrayList<>();

    @Option(
        names = {"-config", "--config"},
        arity = "1..2",
        paramLabel = "JOB [FILE]",
        hideParamSyntax = true,
        description = "Print the configuration that it was submitted with, or save it as XML.")
    List<String> config = new ArrayList<>();

    @Option(
        names = {"-events", "--events"},
        arity = "3",
        paramLabel = "JOB FROM COUNT",
        hideParamSyntax = true,
        description = "List its attempts in the order that they ended.")
    List<String> events = new ArrayList<>();

    @Option(
        names = {"-list-attempt-ids", "--list-attempt-ids"},
        arity = "3",
        paramLabel = "JOB TYPE STATE",
        hideParamSyntax = true,
        description =
            "List its MAP or REDUCE attempts that are running, completed, failed or killed.")
    List<String> attemptIds = new ArrayList<>();

    @Option(
        names = {"-logs", "--logs"},
        arity = "1..2",
        paramLabel = "JOB [ATTEMPT]",
        hideParamSyntax = true,
        description = "Print the logs of the attempt's container, or of the ApplicationMaster's.")
    List<String> logs = new ArrayList<>();

    @Option(
        names = {"-list-active-trackers", "--list-active-trackers"},
        description = "List the running nodes.")
    boolean activeNodes;

    @Option(
        names = {"-list-blacklisted-trackers", "--list-blacklisted-trackers"},
        description = "List nothing, as on YARN: each job avoids nodes by itself.")
    boolean blacklistedNodes;

    @Option(
        names = {"-submit", "--submit"},
        paramLabel = "FILE",
        description = "Submit the job that this XML file configures, and return.")
    @Nullable String submit;

    @Option(
        names = {"-set-priority", "--set-priority"},
        arity = "2",
        paramLabel = "JOB PRIORITY",
        hideParamSyntax = true,
        description = "A number, or VERY_LOW, LOW, NORMAL, HIGH or VERY_HIGH.")
    List<String> priority = new ArrayList<>();

    @Option(
        names = {"-kill", "--kill"},
        paramLabel = "JOB",
        description = "Kill it, and discard its partial output.")
    @Nullable String kill;

    @Option(
        names = {"-kill-task", "--kill-task"},
        paramLabel = "ATTEMPT",
        description = "End an attempt. Its task runs again.")
    @Nullable String killTask;

    @Option(
        names = {"-fail-task", "--fail-task"},
        paramLabel = "ATTEMPT",
        description = "The same, but it counts against the task's allowed attempts.")
    @Nullable String failTask;
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Option(
      names = {"-format", "--format"},
      paramLabel = "human|json",
      description = "With -history: which of Hadoop's two layouts.")
  private HistoryFormat historyFormat = HistoryFormat.HUMAN;

  @Option(
      names = {"-outfile", "--outfile"},
      paramLabel = "FILE",
      description = "With -history: write it there.")
  private @Nullable Path historyFile;

  @Override
  protected void run(ClusterSession session) throws IOException {
    MapReduceOnWeft.useFastLocalFiles();
    liftCounterLimits();
    ClusterJobs jobs =
        new ClusterJobs(
            new ClusterConnection(session.client(), session.cluster()), new Configuration());
    JobActions actions = new JobActions(session, format, jobs);
    if (action.list != null) {
      actions.list(!action.list.isEmpty() && requireAll("-list", action.list));
    } else if (action.status != null) {
      actions.status(actions.find(action.status));
    } else if (!action.counter.isEmpty()) {
      actions.counter(
          actions.find(action.counter.get(0)), action.counter.get(1), action.counter.get(2));
    } else if (!action.history.isEmpty()) {
      boolean all = action.history.size() == 2 && requireAll("-history", action.history.get(0));
      boolean isJson = format.isJson() || historyFormat == HistoryFormat.JSON;
      RemoteJob named = actions.find(action.history.get(all ? 1 : 0));
      history(JobDetails.of(named, all || format.isJson(), isJson), all);
    } else if (!action.config.isEmpty()) {
      actions.configuration(
          actions.find(action.config.get(0)), second(action.config).map(Path::of));
    } else if (!action.events.isEmpty()) {
      actions.events(
          actions.find(action.events.get(0)),
          count(action.events.get(1)),
          count(action.events.get(2)));
    } else if (!action.attemptIds.isEmpty()) {
      actions.attemptIds(
          actions.find(action.attemptIds.get(0)),
          action.attemptIds.get(1),
          action.attemptIds.get(2));
    } else if (!action.logs.isEmpty()) {
      actions.logs(actions.find(action.logs.get(0)), second(action.logs).map(JobIds::parseAttempt));
    } else if (action.activeNodes || action.blacklistedNodes) {
      actions.trackers(
          action.activeNodes ? session.client().nodes(List.of(NodeState.NODE_RUNNING)) : List.of());
    } else if (action.submit != null) {
      actions.submit(Path.of(action.submit));
    } else if (!action.priority.isEmpty()) {
      actions.setPriority(actions.find(action.priority.get(0)), priority(action.priority.get(1)));
    } else if (action.kill != null) {
      actions.kill(actions.find(action.kill));
    } else {
      TaskAttemptId attempt =
          JobIds.parseAttempt(Objects.requireNonNullElse(action.killTask, action.failTask));
      actions.endAttempt(
          actions.find(attempt.task().application().toString()), attempt, action.failTask != null);
    }
  }

  private void history(JobDetails job, boolean allAttempts) throws IOException {
    Supplier<String> hadoops =
        () ->
            historyFormat == HistoryFormat.JSON
                ? Json.text(HadoopHistory.json(job, allAttempts))
                : HadoopHistory.text(job, allAttempts);
    if (historyFile != null) {
      Files.writeString(historyFile, hadoops.get() + "\n");
      return;
    }
    format.print(
        hadoops,
        historyFormat == HistoryFormat.JSON ? hadoops : () -> JobText.history(job, allAttempts),
        () ->
            new JobJson.History(
                JobJson.status(job.summary(), job.counters()),
                Lists.transform(job.tasks(), JobJson::task)));
  }

  private static Optional<String> second(List<String> words) {
    return words.stream().skip(1).findFirst();
  }

  private static int priority(String text) {
    try {
      return JobPriorities.parse(text);
    } catch (WeftException mistake) {
      throw new YarnStyleFailure("", mistake);
    }
  }

  private static int count(String text) {
    Integer count = Ints.tryParse(text);
    if (count == null || count < 0) {
      throw WeftException.invalidRequest("-events takes whole numbers, not '" + text + "'.");
    }
    return count;
  }

  private static boolean requireAll(String option, String word) {
    if (!word.equalsIgnoreCase("all")) {
      throw WeftException.invalidRequest(option + " takes 'all' there, not '" + word + "'.");
    }
    return true;
  }

  /**
   * Hadoop's limits on counters are for running jobs, and the job in question may have raised them.
   */
  private static void liftCounterLimits() {
    Configuration unlimited = new Configuration(false);
    Stream.of(
            MRJobConfig.COUNTERS_MAX_KEY,
            MRJobConfig.COUNTER_GROUPS_MAX_KEY,
            MRJobConfig.COUNTER_NAME_MAX_KEY,
            MRJobConfig.COUNTER_GROUP_NAME_MAX_KEY)
        .forEach(key -> unlimited.setInt(key, Integer.MAX_VALUE));
    Limits.init(unlimited);
  }
}
