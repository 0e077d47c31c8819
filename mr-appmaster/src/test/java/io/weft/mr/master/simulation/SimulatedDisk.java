package io.weft.mr.master.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import io.weft.mr.history.JobFolder;
import io.weft.mr.history.JobHistory;
import io.weft.mr.ids.TaskAttemptId;
import io.weft.mr.ids.TaskId;
import io.weft.mr.master.commit.CommitClaim;
import io.weft.mr.master.commit.CommitClaims;
import io.weft.mr.master.commit.CommitFiles;
import io.weft.mr.master.commit.Committer;
import io.weft.proto.mr.JournalRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The shared file system: journals, claims, and output laid out as commit algorithm 1 has it. */
public final class SimulatedDisk implements CommitClaims {
  /** Something that happens halfway through a step, and may end it. */
  public interface Fault {
    void inject() throws IOException;
  }

  public final Map<TaskId, TaskAttemptId> output = new TreeMap<>();
  final Set<TaskAttemptId> uncommitted = new HashSet<>();
  final List<TaskAttemptId> abortedAttempts = new ArrayList<>();
  public int successMarks;
  public int aborts;
  boolean commitIsRepeatable;
  boolean commitCanBeFinished = true;
  boolean recoveryIsSupported = true;
  public Fault duringCommit = () -> {};
  Fault duringRecovery = () -> {};
  Fault duringAbort = () -> {};

  private boolean journalsAreWhole = true;
  private final Map<Integer, List<JournalRecord>> journals = new TreeMap<>();
  private final Map<String, CommitClaim> claims = new HashMap<>();
  private final Map<Integer, Map<TaskId, TaskAttemptId>> committedTasks = new HashMap<>();

  public List<JournalRecord> journal(int master) {
    return journals.computeIfAbsent(master, unused -> new ArrayList<>());
  }

  public List<JournalRecord> records() {
    return journals.values().stream().flatMap(List::stream).toList();
  }

  public JobHistory history(ApplicationId application) {
    JobHistory history = new JobHistory(application);
    records().forEach(history::apply);
    return history;
  }

  public JobFolder.RecoveredHistory recoverHistory(ApplicationId application) {
    return new JobFolder.RecoveredHistory(history(application), journalsAreWhole);
  }

  void makeJournalUnreadable(int master) {
    journals.remove(master);
    journalsAreWhole = false;
  }

  @Override
  public CommitClaim claim(String name, CommitClaim wanted) {
    return claims.computeIfAbsent(name, unused -> wanted);
  }

  void commitTask(int master, TaskAttemptId attempt) {
    if (uncommitted.remove(attempt)) {
      committedBy(master).put(attempt.task(), attempt);
    }
  }

  void abortTask(TaskAttemptId attempt) {
    uncommitted.remove(attempt);
    abortedAttempts.add(attempt);
  }

  private Map<TaskId, TaskAttemptId> committedBy(int master) {
    return committedTasks.computeIfAbsent(master, unused -> new TreeMap<>());
  }

  public Committer committer(int master) {
    return new Committer() {
      @Override
      public String setUpJob() {
        return "";
      }

      @Override
      public boolean canRecoverTasks() {
        return recoveryIsSupported;
      }

      @Override
      public void recoverTask(TaskAttemptId attempt) throws IOException {
        TaskAttemptId files = committedBy(master - 1).remove(attempt.task());
        if (files != null) {
          committedBy(master).put(attempt.task(), files);
        }
        duringRecovery.inject();
      }

      @Override
      public void abortTask(TaskAttemptId attempt) {
        SimulatedDisk.this.abortTask(attempt);
      }

      @Override
      public boolean isCommitRepeatable() {
        return commitIsRepeatable;
      }

      @Override
      public CommitFiles prepareCommit() {
        return new CommitFiles(master, List.of());
      }

      @Override
      public void commitJob(CommitFiles files) throws IOException {
        Map<TaskId, TaskAttemptId> pending = committedBy(files.master());
        for (TaskId task : List.copyOf(pending.keySet())) {
          output.put(task, pending.remove(task));
          duringCommit.inject();
        }
        successMarks++;
      }

      @Override
      public boolean canFinishCommit() {
        return commitCanBeFinished;
      }

      @Override
      public void finishCommit(CommitFiles earlier) throws IOException {
        if (successMarks == 0) {
          commitJob(earlier);
        }
      }

      @Override
      public boolean undoCommit(CommitFiles files) {
        boolean isIncomplete = !committedBy(files.master()).isEmpty();
        if (isIncomplete) {
          output.clear();
        }
        return isIncomplete;
      }

      @Override
      public void abortJob(boolean killed) throws IOException {
        duringAbort.inject();
        aborts++;
        assertThat(successMarks).as("commits before an abort").isZero();
        committedTasks.clear();
        uncommitted.clear();
      }
    };
  }
}
