package io.weft.rm.web.rest;

import static io.weft.rm.service.Operations.KILL_APPLICATION;
import static io.weft.rm.service.Operations.MOVE_APPLICATION;
import static io.weft.rm.service.Operations.NEW_APPLICATION;
import static io.weft.rm.service.Operations.SET_EXPIRY;
import static io.weft.rm.service.Operations.SET_PRIORITY;
import static io.weft.rm.service.Operations.SUBMIT_APPLICATION;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.base.CharMatcher;
import io.javalin.http.HttpStatus;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.reports.ApplicationView;
import io.weft.common.reports.JsonShapes;
import io.weft.common.web.RestFormat.Rooted;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.ErrorCode;
import io.weft.proto.KillApplicationRequest;
import io.weft.proto.MoveApplicationRequest;
import io.weft.proto.NewApplicationResponse;
import io.weft.proto.SetExpiryRequest;
import io.weft.proto.SetPriorityRequest;
import io.weft.proto.Submission;
import io.weft.rm.service.Operation;
import io.weft.rm.web.http.WebRequest;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Map;

/** The routes that submit and change applications. Each replies once its change is stored. */
final class ApplicationChangeResources {
  record NewApplication(
      @JsonProperty("application-id") String id,
      @JsonProperty("maximum-resource-capability") JsonShapes.Resource maximum) {}

  /** YARN's own form has no colon in the offset, which other clients write. */
  private static final DateTimeFormatter EXPIRY =
      DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX][XX]", Locale.ROOT);

  private ApplicationChangeResources() {}

  static Object newApplication(WebRequest call) {
    NewApplicationResponse issued = call.ask(NEW_APPLICATION);
    return new Rooted(
        "NewApplication",
        new NewApplication(
            ApplicationId.from(issued.getId()).toString(),
            JsonShapes.resources(issued.getCluster().getMaximumAllocation())));
  }

  /** Its reply has no body. */
  static void submit(WebRequest call) {
    Submission submission = SubmissionReader.read(RequestBody.of(call));
    ApplicationId id =
        ApplicationId.from(askNamingQueue(call, SUBMIT_APPLICATION, submission).getId());
    String parent = CharMatcher.is('/').trimTrailingFrom(call.http().url());
    call.http().status(HttpStatus.ACCEPTED).header("Location", parent + "/" + id);
  }

  /** As in YARN, to ask for the state that it is in changes nothing. */
  static Object kill(WebRequest call) {
    String wanted = RequestBody.of(call).get("state").text();
    ApplicationReport report = ApplicationResources.report(call);
    if (wanted.equals(ApplicationState.KILLED.name())) {
      KillApplicationRequest request =
          KillApplicationRequest.newBuilder()
              .setId(report.getId())
              .setDiagnostics(RequestBody.of(call).get("diagnostics").text(""))
              .build();
      report = call.ask(KILL_APPLICATION, request);
    } else if (!wanted.equals(report.getState().name())) {
      throw WeftException.invalidRequest("Only 'KILLED' is allowed as a target state.");
    }
    return ApplicationResources.state(report);
  }

  static Object move(WebRequest call) {
    MoveApplicationRequest request =
        MoveApplicationRequest.newBuilder()
            .setId(call.application().toProto())
            .setQueue(RequestBody.of(call).get("queue").text())
            .build();
    return ApplicationResources.queue(askNamingQueue(call, MOVE_APPLICATION, request));
  }

  /** As in YARN, one that has ended keeps its priority, and that is no error. */
  static Object setPriority(WebRequest call) {
    SetPriorityRequest request =
        SetPriorityRequest.newBuilder()
            .setId(call.application().toProto())
            .setPriority(RequestBody.of(call).get("priority").required().count(0))
            .build();
    ApplicationReport report = ApplicationResources.report(call);
    if (!new ApplicationView(report).hasEnded()) {
      report = call.ask(SET_PRIORITY, request);
    }
    return ApplicationResources.priority(report);
  }

  static Object setLifetime(WebRequest call) {
    RequestBody body = RequestBody.of(call);
    RequestBody timeout = body.get("timeout").isPresent() ? body.get("timeout") : body;
    if (!timeout.get("type").text().equals("LIFETIME")) {
      throw WeftException.invalidRequest("The only type of time-out is LIFETIME.");
    }
    SetExpiryRequest request =
        SetExpiryRequest.newBuilder()
            .setId(call.application().toProto())
            .setExpiresAtMs(moment(timeout.get("expiryTime").text()))
            .build();
    return Map.of("timeout", new ApplicationView(call.ask(SET_EXPIRY, request)).lifetime());
  }

  private static long moment(String text) {
    try {
      return OffsetDateTime.parse(text.strip(), EXPIRY).toInstant().toEpochMilli();
    } catch (DateTimeParseException | ArithmeticException e) {
      throw WeftException.invalidRequest(
          "expiryTime must be like 2030-01-31T17:00:00.000+0000, not '" + text + "'.");
    }
  }

  /** A wrong queue in the body is a bad request. 404 would say that the address is wrong. */
  private static <Q, A> A askNamingQueue(WebRequest call, Operation<Q, A> change, Q request) {
    try {
      return call.ask(change, request);
    } catch (WeftException refusal) {
      throw refusal.code() == ErrorCode.QUEUE_NOT_FOUND
          ? WeftException.invalidRequest(refusal.getMessage())
          : refusal;
    }
  }
}
