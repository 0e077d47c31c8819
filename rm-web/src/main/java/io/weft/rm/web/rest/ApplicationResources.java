package io.weft.rm.web.rest;

import static io.weft.rm.service.Operations.GET_APPLICATION;
import static io.weft.rm.service.Operations.GET_CLUSTER;
import static io.weft.rm.service.Operations.LIST_APPLICATIONS;
import static io.weft.rm.service.Operations.LIST_ATTEMPTS;
import static io.weft.rm.service.Operations.LIST_CONTAINERS;
import static io.weft.rm.service.Operations.LIST_QUEUES;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import io.weft.common.config.Key;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.common.reports.ApplicationJson;
import io.weft.common.reports.ApplicationView;
import io.weft.common.reports.ContainerReports;
import io.weft.common.reports.JsonShapes;
import io.weft.common.reports.QueueFigures;
import io.weft.common.reports.YarnNames;
import io.weft.common.web.RestFormat.Rooted;
import io.weft.proto.ApplicationAttemptReport;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ApplicationState;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.ContainerReport;
import io.weft.proto.ErrorCode;
import io.weft.proto.FinalStatus;
import io.weft.proto.ListApplicationsRequest;
import io.weft.proto.QueueStatus;
import io.weft.rm.web.http.WebRequest;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The routes that describe applications. */
final class ApplicationResources {
  record StatItem(String state, String type, long count) {}

  private static final ObjectMapper TREES = new ObjectMapper();

  /** The fields that a caller may ask to have left out, by their names in upper case. */
  private static final Map<String, String> OPTIONAL_FIELDS =
      Maps.uniqueIndex(
          List.of(
              "resourceRequests",
              "timeouts",
              "appNodeLabelExpression",
              "amNodeLabelExpression",
              "resourceInfo"),
          Ascii::toUpperCase);

  private ApplicationResources() {}

  static ApplicationReport report(WebRequest call) {
    return call.ask(GET_APPLICATION, call.application().toProto());
  }

  static Object state(ApplicationReport report) {
    return new Rooted("appstate", Map.of("state", report.getState()));
  }

  static Object queue(ApplicationReport report) {
    return new Rooted("appqueue", Map.of("queue", report.getQueue()));
  }

  static Object priority(ApplicationReport report) {
    return new Rooted("applicationpriority", Map.of("priority", report.getPriority()));
  }

  static ApplicationView.Timeout lifetime(WebRequest call) {
    return new ApplicationView(report(call)).lifetime();
  }

  static Object list(WebRequest call) {
    ApplicationFilter filter = new ApplicationFilter(call);
    List<QueueStatus> queues = call.ask(LIST_QUEUES).getQueuesList();
    Predicate<ApplicationReport> matches = filter.rest(queues);
    List<ApplicationReport> reports =
        call.ask(LIST_APPLICATIONS, filter.request()).getApplicationsList().stream()
            .filter(matches)
            .limit(filter.limit())
            .toList();
    return Map.of("apps", JsonShapes.list("app", reports, describer(call, queues)));
  }

  static Object statistics(WebRequest call) {
    List<String> states = call.values("states");
    List<String> types = call.values("applicationTypes");
    if (types.size() > 1) {
      throw WeftException.invalidRequest("applicationTypes takes one type here.");
    }
    Map<String, ApplicationState> chosen =
        YarnNames.choose(
            "states", states.isEmpty() ? List.of("ALL") : states, YarnNames.APPLICATION_STATES);
    ListApplicationsRequest request =
        ListApplicationsRequest.newBuilder()
            .addAllStates(chosen.values())
            .addAllTypes(types)
            .build();
    Multiset<ApplicationState> counts = HashMultiset.create();
    call.ask(LIST_APPLICATIONS, request)
        .getApplicationsList()
        .forEach(report -> counts.add(report.getState()));
    String type = types.isEmpty() ? "*" : Ascii.toLowerCase(types.get(0));
    List<StatItem> items = new ArrayList<>();
    chosen.forEach((name, state) -> items.add(new StatItem(name, type, counts.count(state))));
    return Map.of("appStatInfo", Map.of("statItem", items));
  }

  static Object application(WebRequest call) {
    List<QueueStatus> queues = call.ask(LIST_QUEUES).getQueuesList();
    return Map.of("app", describer(call, queues).apply(report(call)));
  }

  static Object timeouts(WebRequest call) {
    return Map.of("timeouts", Map.of("timeout", List.of(lifetime(call))));
  }

  static Object attempts(WebRequest call) {
    return Map.of(
        "appAttempts", JsonShapes.list("appAttempt", attemptsOf(call), json(call)::attempt));
  }

  static Object attempt(WebRequest call) {
    AttemptId id = AttemptId.parse(call.http().pathParam("attempt"));
    for (ApplicationAttemptReport attempt : attemptsOf(call)) {
      if (attempt.getId().equals(id.toProto())) {
        return Map.of("appAttempt", json(call).singleAttempt(attempt));
      }
    }
    throw new WeftException(
        ErrorCode.ATTEMPT_NOT_FOUND, id + " is not among the application's latest attempts.");
  }

  static Object containers(WebRequest call) {
    return new Rooted(
        "containers", JsonShapes.list("container", containersOf(call), json(call)::container));
  }

  static Object container(WebRequest call) {
    ContainerId id = ContainerId.parse(call.http().pathParam("container"));
    for (ContainerReport container : containersOf(call)) {
      if (container.getId().equals(id.toProto())) {
        return Map.of("container", json(call).container(container));
      }
    }
    throw new WeftException(
        ErrorCode.CONTAINER_NOT_FOUND,
        id + " is not running, nor among the latest that have ended.");
  }

  private static List<ApplicationAttemptReport> attemptsOf(WebRequest call) {
    return call.ask(LIST_ATTEMPTS, call.application().toProto()).getAttemptsList();
  }

  private static List<ContainerReport> containersOf(WebRequest call) {
    AttemptIdProto attempt = AttemptId.parse(call.http().pathParam("attempt")).toProto();
    return ContainerReports.allIn(call.ask(LIST_CONTAINERS, call.application().toProto())).stream()
        .filter(container -> container.getId().getAttempt().equals(attempt))
        .toList();
  }

  private static Function<ApplicationReport, ?> describer(
      WebRequest call, List<QueueStatus> queues) {
    Collection<String> unwanted =
        YarnNames.choose("deSelects", call.values("deSelects"), OPTIONAL_FIELDS).values();
    ApplicationJson json = new ApplicationJson(call.ask(GET_CLUSTER), queues);
    return unwanted.isEmpty()
        ? json::application
        : report -> TREES.<ObjectNode>valueToTree(json.application(report)).remove(unwanted);
  }

  /** For all but applications themselves, which need the queues too. */
  private static ApplicationJson json(WebRequest call) {
    return new ApplicationJson(call.ask(GET_CLUSTER), List.of());
  }

  /** The parameters of {@code /apps} that choose applications. */
  private record ApplicationFilter(WebRequest call) {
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
}
