package io.weft.rm.apps;

import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.StoredApplication;
import io.weft.proto.StoredConsumption;
import io.weft.proto.StoredOutcome;
import io.weft.proto.Submission;
import io.weft.rm.context.Context;
import io.weft.rm.nodes.Nodes;
import io.weft.rm.scheduler.User;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Describes applications to clients, each of whom sees only what they may. */
final class Reports {
  private static final int LISTED_DIAGNOSTICS_CHARS = 200;

  private final Context context;
  private final Nodes nodes;

  Reports(Context context, Nodes nodes) {
    this.context = context;
    this.nodes = nodes;
  }

  /** The administrators of the cluster and of its queue have all the rights of its owner. */
  Rights rightsOf(User user, Application application) {
    Rights shared = application.dossier().sharing().rightsOf(user);
    boolean manages =
        shared == Rights.MODIFY
            || user.administrator()
            || context
                .scheduler()
                .mayAdminister(user, application.dossier().submission().getQueue());
    if (!manages) {
      return shared;
    }
    return user.readOnly() ? Rights.VIEW : Rights.MODIFY;
  }

  ApplicationReport full(Application application, User viewer) {
    ApplicationReport.Builder report = common(application);
    Rights rights = rightsOf(viewer, application);
    if (!rights.include(Rights.VIEW)) {
      return withoutDetails(report);
    }
    if (application.announcedState() == ApplicationState.ACCEPTED) {
      report.setDiagnostics(waitingReason(application));
    }
    boolean owner = viewer.name().equals(application.user()) && rights.include(Rights.MODIFY);
    for (Attempt attempt : application.attempt().stream().toList()) {
      if (report.hasMaster()) {
        report.setMasterToken(attempt.passes().clientToken(viewer, rights));
      }
      if (owner && application.dossier().submission().getUnmanaged() && !application.isOver()) {
        report.setUnmanagedToken(attempt.passes().masterToken());
      }
    }
    return report.build();
  }

  ApplicationReport listed(Application application, User viewer) {
    ApplicationReport.Builder report = common(application);
    if (!rightsOf(viewer, application).include(Rights.VIEW)) {
      return withoutDetails(report);
    }
    String diagnostics = report.getDiagnostics();
    return report
        .setDiagnostics(
            diagnostics.substring(0, Math.min(diagnostics.length(), LISTED_DIAGNOSTICS_CHARS)))
        .build();
  }

  List<ApplicationAttemptReport> attempts(Application application, User viewer) {
    List<ApplicationAttemptReport> attempts =
        new AttemptReports(nodes).of(application, full(application, viewer));
    return rightsOf(viewer, application).include(Rights.VIEW)
        ? attempts
        : attempts.stream().map(attempt -> attempt.toBuilder().clearDiagnostics().build()).toList();
  }

  /** What stands between the application and a registered ApplicationMaster. */
  String waitingReason(Application application) {
    Optional<Attempt> attempt = application.attempt().filter(unused -> !application.isOver());
    if (attempt.isEmpty()) {
      return "";
    }
    if (attempt.get().isWaitingForContainer()) {
      return String.join(" ", schedulingReasons(application));
    }
    return attempt
        .get()
        .master()
        .map(master -> "Its ApplicationMaster on " + master.node().id() + " has yet to register.")
        .orElse("Its client has yet to register an ApplicationMaster.");
  }

  List<String> schedulingReasons(Application application) {
    if (application.attempt().filter(Attempt::isWaitingForContainer).isPresent()
        && !application.dossier().backoffLeft().isZero()) {
      return List.of("Its ApplicationMaster has failed, and the next one starts after a pause.");
    }
    List<String> reasons = new ArrayList<>(context.scheduler().why(application.id()));
    if (!reasons.isEmpty()) {
      nodes.whyNoneIsActive().ifPresent(reasons::add);
    }
    return reasons;
  }

  private static ApplicationReport withoutDetails(ApplicationReport.Builder report) {
    return report.clearDiagnostics().clearTrackingUrl().clearMaster().build();
  }

  private ApplicationReport.Builder common(Application application) {
    StoredApplication record = application.dossier().record();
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
            .setState(application.announcedState())
            .setSubmittedAtMs(record.getSubmittedAtMs())
            .setLaunchedAtMs(record.getLaunchedAtMs());
    if (application.announcedState() == record.getOutcome().getState()) {
      describeOutcome(report, application.dossier());
    } else {
      describeProgress(report, application);
      report
          .setBacklog(context.scheduler().backlog(application.id()).toProto())
          .setExpiresAtMs(context.scheduler().expiryOf(application.id()));
    }
    if (report.hasMasterNode()) {
      report.setMasterHttpAddress(nodes.httpAddress(report.getMasterNode()));
    }
    return report;
  }

  private static void describeOutcome(ApplicationReport.Builder report, Dossier dossier) {
    StoredOutcome outcome = dossier.record().getOutcome();
    report
        .setFinalStatus(outcome.getFinalStatus())
        .setProgress(outcome.getProgress())
        .setDiagnostics(outcome.getDiagnostics())
        .setFinishedAtMs(outcome.getFinishedAtMs())
        .setTrackingUrl(outcome.getTrackingUrl());
    dossier.lastAttempt().ifPresent(last -> describeMaster(report, last.getMaster()));
    describeConsumption(report, dossier.record().getConsumption());
  }

  private static void describeProgress(ApplicationReport.Builder report, Application application) {
    Holdings holdings = application.holdings();
    report.setAllocated(holdings.allocated().toProto()).setRunningContainers(holdings.count());
    describeConsumption(report, holdings.consumption());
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
                report.setMaster(attempt.endpoint());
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
        .setUsage(consumption.getUsage());
  }
}
