package io.weft.rm.apps;

import io.weft.common.resources.UsageTotals;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationAttemptReport.State;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredAttempt;
import io.weft.proto.StoredConsumption;
import io.weft.proto.StoredOutcome;
import io.weft.proto.Submission;
import io.weft.rm.nodes.NodeTracker;
import io.weft.rm.scheduler.Scheduler;
import io.weft.rm.scheduler.User;
import io.weft.rm.sizes.RightSizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Describes applications and their attempts to clients, each of whom sees only what they may. */
record ApplicationReports(RightSizer sizes, Scheduler scheduler, NodeTracker nodes) {
  private static final int LISTED_DIAGNOSTICS_CHARS = 200;

  ApplicationReport full(Application application, User viewer) {
    ApplicationReport.Builder report = common(application);
    ApplicationRights rights = application.rightsOf(viewer);
    if (!rights.include(ApplicationRights.VIEW)) {
      return withoutDetails(report);
    }
    report.setMasterGrowth(application.record().proto().getMasterGrowth());
    if (application.announcedState() == ApplicationState.ACCEPTED) {
      report.setDiagnostics(application.waitingReason());
    }
    if (report.getFinishedAtMs() != 0
        && (viewer.administrator() || viewer.name().equals(application.user()))) {
      report.addAllSizeAdvice(sizes.advise(application.user(), application.record().submission()));
    }
    boolean owner =
        viewer.name().equals(application.user()) && rights.include(ApplicationRights.MODIFY);
    for (Attempt attempt : application.attempt().stream().toList()) {
      if (report.hasMaster()) {
        report.setMasterToken(attempt.tokens().clientToken(viewer, rights));
      }
      if (owner && application.record().submission().getUnmanaged() && !application.isOver()) {
        report.setUnmanagedToken(attempt.tokens().masterToken());
      }
    }
    return report.build();
  }

  ApplicationReport listed(Application application, User viewer) {
    ApplicationReport.Builder report = common(application);
    if (!application.rightsOf(viewer).include(ApplicationRights.VIEW)) {
      return withoutDetails(report);
    }
    String diagnostics = report.getDiagnostics();
    return report
        .setDiagnostics(
            diagnostics.substring(0, Math.min(diagnostics.length(), LISTED_DIAGNOSTICS_CHARS)))
        .build();
  }

  List<ApplicationAttemptReport> attempts(Application application, User viewer) {
    List<ApplicationAttemptReport> attempts = allAttempts(application, full(application, viewer));
    return application.rightsOf(viewer).include(ApplicationRights.VIEW)
        ? attempts
        : attempts.stream().map(attempt -> attempt.toBuilder().clearDiagnostics().build()).toList();
  }

  private static ApplicationReport withoutDetails(ApplicationReport.Builder report) {
    return report.clearDiagnostics().clearTrackingUrl().clearMaster().build();
  }

  private ApplicationReport.Builder common(Application application) {
    StoredApplication record = application.record().proto();
    Submission submission = record.getSubmission();
    ApplicationReport.Builder report =
        ApplicationReport.newBuilder()
            .setId(submission.getId())
            .setName(submission.getName())
            .setType(submission.getType())
            .addAllTags(submission.getTagsList())
            .setUser(record.getUser())
            .setQueue(submission.getQueue())
            .setPriority(submission.getPriority())
            .setUnmanaged(submission.getUnmanaged())
            .setLabel(submission.getLabel())
            .setWorkerLabel(submission.getWorkerLabel())
            .setState(application.announcedState())
            .setSubmittedAtMs(record.getSubmittedAtMs())
            .setLaunchedAtMs(record.getLaunchedAtMs());
    if (application.announcedState() == record.getOutcome().getState()) {
      describeOutcome(report, application.record());
    } else {
      describeProgress(report, application);
      report
          .setBacklog(scheduler.backlog(application.id()))
          .setExpiresAtMs(scheduler.expiryOf(application.id()));
    }
    describeConsumption(report, application.meter().consumption());
    if (report.hasMasterNode()) {
      report.setMasterHttpAddress(nodes.httpAddress(report.getMasterNode()));
    }
    return report;
  }

  private static void describeOutcome(ApplicationReport.Builder report, ApplicationRecord record) {
    StoredOutcome outcome = record.proto().getOutcome();
    report
        .setFinalStatus(outcome.getFinalStatus())
        .setProgress(outcome.getProgress())
        .setDiagnostics(outcome.getDiagnostics())
        .setFinishedAtMs(outcome.getFinishedAtMs())
        .setTrackingUrl(outcome.getTrackingUrl());
    record.lastAttempt().ifPresent(last -> describeMaster(report, last.getMaster()));
  }

  private static void describeProgress(ApplicationReport.Builder report, Application application) {
    ApplicationContainers held = application.held();
    report.setAllocated(held.allocated().toProto()).setRunningContainers(held.count());
    application
        .attempt()
        .ifPresent(
            attempt -> {
              report
                  .setAttempt(attempt.id().toProto())
                  .setProgress(attempt.progress())
                  .setTrackingUrl(attempt.trackingUrl());
              attempt.master().ifPresent(master -> describeMaster(report, master.grant()));
              if (report.getState() == ApplicationState.RUNNING) {
                report
                    .setMaster(attempt.endpoint())
                    .setDiagnostics(String.join("\n", application.nodeProblems()));
              }
            });
  }

  private static void describeMaster(ApplicationReport.Builder report, GrantIdentifier master) {
    report
        .setAttempt(master.getContainer().getAttempt())
        .setMasterContainer(master.getContainer())
        .setMasterNode(master.getNode());
  }

  private static void describeConsumption(
      ApplicationReport.Builder report, StoredConsumption consumption) {
    report
        .setMemoryMbSeconds(TimeUnit.MILLISECONDS.toSeconds(consumption.getMemoryMbMs()))
        .setVcoreSeconds(TimeUnit.MILLISECONDS.toSeconds(consumption.getVcoreMs()))
        .setPreemptions(consumption.getPreemptions())
        .setUsage(
            report.getFinishedAtMs() == 0
                ? consumption.getUsage()
                : UsageTotals.totals(consumption.getUsage()));
  }

  /** Oldest first: the stored ones, and one that still waits for room. */
  private List<ApplicationAttemptReport> allAttempts(
      Application application, ApplicationReport report) {
    Map<AttemptIdProto, ApplicationAttemptReport.Builder> attempts = new LinkedHashMap<>();
    for (StoredAttempt stored : application.record().proto().getAttemptsList()) {
      attempts.put(stored.getMaster().getContainer().getAttempt(), describe(stored));
    }
    if (report.hasAttempt()) {
      ApplicationAttemptReport.Builder latest =
          attempts.computeIfAbsent(
              report.getAttempt(),
              id ->
                  ApplicationAttemptReport.newBuilder()
                      .setId(id)
                      .setStartedAtMs(application.attempt().map(Attempt::startedAtMs).orElse(0L)));
      if (latest.getState() != State.FAILED) {
        describeLatest(latest, report);
      }
    }
    return attempts.values().stream().map(ApplicationAttemptReport.Builder::build).toList();
  }

  private ApplicationAttemptReport.Builder describe(StoredAttempt stored) {
    GrantIdentifier master = stored.getMaster();
    return ApplicationAttemptReport.newBuilder()
        .setId(master.getContainer().getAttempt())
        .setState(stored.getFailure().isEmpty() ? State.LAUNCHED : State.FAILED)
        .setMasterContainer(master.getContainer())
        .setMasterNode(master.getNode())
        .setMasterHttpAddress(nodes.httpAddress(master.getNode()))
        .setStartedAtMs(stored.getStartedAtMs())
        .setFinishedAtMs(stored.getFailedAtMs())
        .setDiagnostics(stored.getFailure());
  }

  private static void describeLatest(
      ApplicationAttemptReport.Builder attempt, ApplicationReport report) {
    State waiting =
        attempt.hasMasterContainer() || report.getUnmanaged() ? State.LAUNCHED : State.SCHEDULED;
    attempt
        .setState(
            switch (report.getState()) {
              case RUNNING -> State.RUNNING;
              case FINISHED -> State.FINISHED;
              case FAILED -> State.FAILED;
              case KILLED -> State.KILLED;
              default -> waiting;
            })
        .setFinishedAtMs(report.getFinishedAtMs())
        .setDiagnostics(report.getDiagnostics())
        .setTrackingUrl(report.getTrackingUrl());
    if (report.hasMaster()) {
      attempt.setMaster(report.getMaster());
    }
  }
}
