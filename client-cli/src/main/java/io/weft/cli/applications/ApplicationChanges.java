package io.weft.cli.applications;

import com.google.common.collect.Lists;
import io.weft.cli.frame.FailureHandler;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.output.JsonOption;
import io.weft.cli.output.LocalTimes;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.reports.ApplicationView;
import io.weft.common.text.PlainText;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.sdk.client.Reports;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** The forms of {@code weft application} that change one. Piped, they say what YARN's say. */
record ApplicationChanges(ClusterSession session, JsonOption format) {
  void move(ApplicationId id, String queue) {
    ApplicationReport before = session.client().report(id);
    if (Reports.isFinal(before)) {
      print(before, alreadyFinished(before), alreadyFinished(before));
      return;
    }
    format.announce("Moving application " + id + " to queue " + queue);
    ApplicationReport report = session.client().move(id, queue);
    print(report, "Successfully completed move.", "Moved " + id + " to " + report.getQueue() + ".");
  }

  void setPriority(ApplicationId id, int priority) {
    format.announce("Updating priority of an application " + id);
    ApplicationReport before = session.client().report(id);
    ApplicationReport report =
        Reports.isFinal(before) ? before : session.client().setPriority(id, priority);
    if (report.getPriority() == priority) {
      print(
          report,
          "Successfully updated the application " + id + " with priority '" + priority + "'",
          id + " has priority " + priority + ".");
    } else {
      print(
          report,
          "Updated priority of an application  "
              + id
              + " to cluster max priority OR keeping old priority as application is in final states",
          Reports.isFinal(report)
              ? alreadyFinished(report)
              : id + " has priority " + report.getPriority() + ", the highest there is.");
    }
  }

  void setLifetime(ApplicationId id, Duration fromNow) {
    format.announce("Updating timeout for given timeoutType: LIFETIME of an application " + id);
    ApplicationReport before = session.client().report(id);
    if (Reports.isFinal(before)) {
      print(before, alreadyFinished(before), alreadyFinished(before));
      return;
    }
    ApplicationReport report =
        session.client().setExpiry(id, System.currentTimeMillis() + fromNow.toMillis());
    print(
        report,
        "Successfully updated LIFETIME of an application %s. New expiry time is %s"
            .formatted(id, new ApplicationView(report).lifetime().expiryTime()),
        id + " will be killed at " + LocalTimes.readable(report.getExpiresAtMs()) + ".");
  }

  /**
   * One that cannot be killed does not spare the rest. As in YARN, only all missing is a failure.
   */
  void kill(List<ApplicationId> ids) {
    List<ApplicationReport> ended = new ArrayList<>();
    List<WeftException> refusals = new ArrayList<>();
    for (ApplicationId id : ids) {
      try {
        ended.add(kill(id));
      } catch (WeftException refusal) {
        if (refusal.isRetryable()) {
          throw refusal;
        }
        refusals.add(refusal);
        if (YarnStyleFailure.isMissing(refusal)) {
          format.announce("Application with id '" + id + "' doesn't exist in RM.");
        }
      }
    }
    format.print(
        () -> "",
        () -> ended.stream().map(ApplicationChanges::killNote).collect(Collectors.joining("\n")),
        () -> Lists.transform(ended, session.json()::application));
    String problems =
        refusals.stream().map(WeftException::getMessage).collect(Collectors.joining("\n"));
    if (!refusals.stream().allMatch(YarnStyleFailure::isMissing)) {
      throw WeftException.invalidRequest(problems);
    } else if (ended.isEmpty()) {
      throw new YarnStyleFailure("", WeftException.invalidRequest(problems));
    } else if (!refusals.isEmpty()) {
      FailureHandler.say(problems);
    }
  }

  private ApplicationReport kill(ApplicationId id) {
    ApplicationReport before = session.client().report(id);
    format.announce(
        Reports.isFinal(before) ? alreadyFinished(before) : "Killing application " + id);
    return Reports.isFinal(before) ? before : session.client().kill(id, "");
  }

  private void print(ApplicationReport report, String piped, String onTerminal) {
    format.print(
        () -> piped, () -> PlainText.oneLine(onTerminal), () -> session.json().application(report));
  }

  private static String killNote(ApplicationReport report) {
    return report.getState() == ApplicationState.KILLED
        ? "Killed " + ApplicationId.from(report.getId()) + "."
        : alreadyFinished(report);
  }

  private static String alreadyFinished(ApplicationReport report) {
    return "Application " + ApplicationId.from(report.getId()) + " has already finished ";
  }
}
