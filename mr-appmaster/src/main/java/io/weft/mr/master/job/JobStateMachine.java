package io.weft.mr.master.job;

import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import io.weft.common.lifecycle.StateMachine;
import io.weft.mr.master.job.JobLifecycle.Effect;
import io.weft.mr.master.job.JobLifecycle.Event;
import io.weft.mr.master.job.JobLifecycle.State;
import io.weft.proto.FinalStatus;
import io.weft.proto.mr.JobState;
import io.weft.proto.mr.JournalRecord.JobEnded;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Takes the job through its lifecycle: sets its output up, commits or aborts it, and reports. */
final class JobStateMachine {
  final CompletableFuture<Void> over = new CompletableFuture<>();

  private final StateMachine<State, Event, Effect> lifecycle =
      new StateMachine<>(JobLifecycle.TABLE);
  private final Job.Environment outside;
  private final TaskTable tasks;
  private final RunningAttempts attempts;
  private final Runnable onChange;

  /** How the job ends unless something else happens. */
  private JobEnded result = ended(JobState.JOB_SUCCEEDED, "");

  private OptionalLong forgivenessAskedAtMs = OptionalLong.empty();

  JobStateMachine(
      Job.Environment outside, TaskTable tasks, RunningAttempts attempts, Runnable onChange) {
    this.outside = outside;
    this.tasks = tasks;
    this.attempts = attempts;
    this.onChange = onChange;
  }

  State state() {
    return lifecycle.state();
  }

  boolean hasEnded() {
    return lifecycle.isTerminal();
  }

  void setUp(Consumer<JobOutput.Ready> whenReady) {
    await(
        outside.output().setUp(),
        "set up",
        beginning -> {
          if (beginning instanceof JobOutput.Ready ready) {
            whenReady.accept(ready);
            fire(Event.OUTPUT_SET_UP);
          } else if (beginning instanceof JobOutput.Decided decided) {
            decided.recovered().forEach(tasks::recover);
            result = decided.result();
            fire(Event.ALREADY_DECIDED);
          }
        });
  }

  /** The first reason stands, and none counts once the commit has begun. */
  void stop(JobState state, String diagnostics) {
    if (isSucceeding() && state() != State.COMMITTING && !hasEnded()) {
      result = ended(state, diagnostics);
    }
  }

  /** Takes whichever steps the state of the tasks now allows. */
  void proceed(boolean isInContact) {
    tasks.fatalFailure().ifPresent(reason -> stop(JobState.JOB_FAILED, reason));
    if (!isSucceeding()) {
      fire(Event.STOP);
    }
    if (state() == State.RUNNING && tasks.onlyNeedlessMapsRemain()) {
      stopTasks("Every reducer has succeeded.");
    }
    if (attempts.noneIsLive()) {
      fire(Event.ALL_ATTEMPTS_ENDED);
      if (tasks.areDone()) {
        fire(Event.ALL_TASKS_DONE);
      }
    }
    if (isInContact) {
      fire(Event.IN_CONTACT);
    }
  }

  /** Leaves the job to the next master, once the ResourceManager knows not to count that. */
  void makeWayBecauseOf(Attempt committing) {
    long nowMs = outside.loop().clock().monotonicMs();
    if (forgivenessAskedAtMs.isEmpty()) {
      forgivenessAskedAtMs = OptionalLong.of(nowMs);
      outside.cluster().setForgiveLoss(true);
    } else if (outside.cluster().sinceContact().toMillis()
        <= nowMs - forgivenessAskedAtMs.getAsLong()) {
      leave(
          new JobOutput.ReplacedException(
              committing.id
                  + " was lost while it committed, and may still be at it. A new ApplicationMaster"
                  + " must take over, so that this cannot harm the output."));
    }
  }

  void leave(JobOutput.ReplacedException reason) {
    fire(Event.REPLACED);
    over.completeExceptionally(reason);
  }

  private boolean isSucceeding() {
    return result.getState() == JobState.JOB_SUCCEEDED;
  }

  private void fire(Event event) {
    JobOutput output = outside.output();
    for (Effect effect : lifecycle.fire(event)) {
      switch (effect) {
        case STOP_TASKS -> stopTasks("The job is ending.");
        case COMMIT_OUTPUT -> {
          outside.log().commitStarted();
          // Only another master can finish or undo a commit that is cut short.
          outside.cluster().setForgiveLoss(true);
          await(output.commit(), "commit", done -> fire(Event.OUTPUT_SETTLED));
        }
        case ABORT_OUTPUT ->
            await(output.abort(result), "remove", done -> fire(Event.OUTPUT_SETTLED));
        case REPORT_RESULT -> outside.log().jobEnded(result, this::unregister);
      }
    }
  }

  private void stopTasks(String reason) {
    tasks.stopAll();
    attempts.stopAll(reason);
  }

  private <T> void await(CompletableFuture<T> work, String verb, Consumer<T> next) {
    outside
        .loop()
        .whenDone(
            work,
            (value, failure) -> {
              if (hasEnded()) {
                return;
              }
              if (failure == null) {
                next.accept(value);
              } else if (failure instanceof JobOutput.ReplacedException replaced) {
                leave(replaced);
              } else {
                outputFailed("Cannot " + verb + " the job's output: " + describe(failure));
              }
              onChange.run();
            });
  }

  private void outputFailed(String problem) {
    if (isSucceeding()) {
      result = ended(JobState.JOB_FAILED, problem);
    } else {
      outside.log().notice(problem);
    }
    fire(Event.OUTPUT_FAILED);
  }

  private void unregister() {
    FinalStatus status =
        switch (result.getState()) {
          case JOB_SUCCEEDED -> FinalStatus.FINAL_SUCCEEDED;
          case JOB_KILLED -> FinalStatus.FINAL_KILLED;
          default -> FinalStatus.FINAL_FAILED;
        };
    outside.cluster().finish(status, result.getDiagnostics(), () -> over.complete(null));
  }

  private static String describe(Throwable failure) {
    return failure instanceof WeftException known
        ? known.getMessage()
        : Throwables.getStackTraceAsString(failure).strip();
  }

  private static JobEnded ended(JobState state, String diagnostics) {
    return JobEnded.newBuilder().setState(state).setDiagnostics(diagnostics).build();
  }
}
