package io.weft.rm.web.rest;

import io.weft.common.config.Key;
import io.weft.common.errors.WeftException;
import io.weft.common.reports.QueueFigures;
import io.weft.common.reports.YarnNames;
import io.weft.proto.ApplicationReport;
import io.weft.proto.FinalStatus;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.QueueStatus;
import io.weft.rm.web.http.WebRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The parameters of {@code /apps} that choose applications. */
record ApplicationFilter(WebRequest call) {
  /** The part that the core applies, which spares it describing the rest. */
  ListApplicationsRequest request() {
    List<String> states = new ArrayList<>(call.values("states"));
    states.addAll(call.values("state"));
    return ListApplicationsRequest.newBuilder()
        .addAllStates(YarnNames.choose("states", states, YarnNames.APPLICATION_STATES).values())
        .addAllTypes(call.values("applicationTypes"))
        .addAllTags(call.values("applicationTags"))
        .build();
  }

  Predicate<ApplicationReport> rest(List<QueueStatus> queues) {
    Collection<FinalStatus> results =
        YarnNames.choose("finalStatus", call.values("finalStatus"), YarnNames.FINAL_STATUSES)
            .values();
    return between("startedTime", ApplicationReport::getSubmittedAtMs)
        .and(between("finishedTime", ApplicationReport::getFinishedAtMs))
        .and(equal(call.parameter("user"), ApplicationReport::getUser))
        .and(equal(call.parameter("name"), ApplicationReport::getName))
        .and(inQueue(queues))
        .and(report -> results.isEmpty() || results.contains(report.getFinalStatus()));
  }

  long limit() {
    return number("limit", Long.MAX_VALUE, 1);
  }

  private Predicate<ApplicationReport> inQueue(List<QueueStatus> queues) {
    String name = call.parameter("queue");
    if (name.isEmpty()) {
      return report -> true;
    }
    try {
      QueueFigures queue = new QueueFigures(QueueFigures.find(queues, name));
      return report -> queue.covers(report.getQueue());
    } catch (WeftException unknown) {
      throw WeftException.invalidRequest(unknown.getMessage());
    }
  }

  private Predicate<ApplicationReport> between(
      String name, ToLongFunction<ApplicationReport> time) {
    long beginMs = number(name + "Begin", 0, 0);
    long endMs = number(name + "End", Long.MAX_VALUE, beginMs);
    return report -> beginMs <= time.applyAsLong(report) && time.applyAsLong(report) <= endMs;
  }

  private static Predicate<ApplicationReport> equal(
      String wanted, Function<ApplicationReport, String> field) {
    return report -> wanted.isEmpty() || wanted.equals(field.apply(report).strip());
  }

  private long number(String name, long ifAbsent, long least) {
    String text = call.parameter(name);
    try {
      return text.isEmpty() ? ifAbsent : Key.between(least, Long.MAX_VALUE).apply(text);
    } catch (IllegalArgumentException e) {
      throw WeftException.invalidRequest(
          name + " must be " + e.getMessage() + ", not '" + text + "'.");
    }
  }
}
