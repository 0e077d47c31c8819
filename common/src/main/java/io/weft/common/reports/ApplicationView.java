package io.weft.common.reports;

import io.weft.common.ids.ApplicationId;
import io.weft.common.loop.Clock;
import io.weft.common.web.DisplayFormats;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** What the REST API, the bridge, the pages and the commands all derive from a report. */
public record ApplicationView(ApplicationReport report) {
  /** When it will be killed, as YARN says that. */
  public record Timeout(String type, String expiryTime, long remainingTimeInSeconds) {}

  private static final DateTimeFormatter EXPIRY =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSZ", Locale.ROOT)
          .withZone(ZoneId.systemDefault());

  public ApplicationId id() {
    return ApplicationId.from(report.getId());
  }

  public boolean hasEnded() {
    return switch (report.getState()) {
      case FINISHED, FAILED, KILLED -> true;
      default -> false;
    };
  }

  public String finalStatus() {
    return YarnNames.of(report.getFinalStatus());
  }

  /** YARN counts one that has finished or been killed as complete, and scripts wait for that. */
  public float progress() {
    return hasEnded() && report.getState() != ApplicationState.FAILED ? 1 : report.getProgress();
  }

  public long elapsedMs() {
    long untilMs = hasEnded() ? report.getFinishedAtMs() : Clock.SYSTEM.wallMs();
    return Math.max(0, untilMs - report.getSubmittedAtMs());
  }

  public String elapsed() {
    return DisplayFormats.duration(elapsedMs());
  }

  public Timeout lifetime() {
    if (report.getExpiresAtMs() == 0) {
      return new Timeout("LIFETIME", "UNLIMITED", -1);
    }
    long leftMs = Math.max(0, report.getExpiresAtMs() - Clock.SYSTEM.wallMs());
    String expiry = EXPIRY.format(Instant.ofEpochMilli(report.getExpiresAtMs()));
    return new Timeout("LIFETIME", expiry, TimeUnit.MILLISECONDS.toSeconds(leftMs));
  }
}
