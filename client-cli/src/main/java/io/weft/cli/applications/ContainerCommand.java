package io.weft.cli.applications;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.ids.ShortIds;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.proto.ContainerReport;
import io.weft.proto.SignalContainerRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "container",
    customSynopsis = "weft container ACTION [OPTIONS]",
    description = "List, inspect and signal the containers that have not ended.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE)
public final class ContainerCommand extends SessionCommand {
  record SignalJson(String containerId, String signal) {}

  private static final Map<String, SignalContainerRequest.Signal> SIGNALS =
      Map.of(
          "OUTPUT_THREAD_DUMP", SignalContainerRequest.Signal.DUMP_THREADS,
          "GRACEFUL_SHUTDOWN", SignalContainerRequest.Signal.TERMINATE,
          "FORCEFUL_SHUTDOWN", SignalContainerRequest.Signal.KILL);

  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        paramLabel = "ID",
        description = "List an application's, or an attempt's.")
    @Nullable String list;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "CONTAINER",
        description = "Print its report.")
    @Nullable String status;

    @Option(
        names = {"-signal", "--signal"},
        arity = "1..2",
        paramLabel = "CONTAINER [SIGNAL]",
        hideParamSyntax = true,
        description = "OUTPUT_THREAD_DUMP (the default), GRACEFUL_SHUTDOWN or FORCEFUL_SHUTDOWN.")
    List<String> signal = new ArrayList<>();
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Override
  protected void run(ClusterSession session) {
    ContainerViews views = new ContainerViews(session);
    if (action.list != null) {
      List<ContainerReport> containers = list(session, action.list.strip());
      format.print(
          () -> views.table(containers),
          () -> views.grid(containers),
          () -> Lists.transform(containers, session.json()::container));
    } else if (action.status != null) {
      ContainerReport container = find(session, read(session, action.status));
      format.print(
          () -> views.details(container),
          () -> views.sheet(container),
          () -> session.json().container(container));
    } else {
      signal(
          session,
          read(session, action.signal.get(0)),
          action.signal.size() == 2
              ? Ascii.toUpperCase(action.signal.get(1))
              : "OUTPUT_THREAD_DUMP");
    }
  }

  private void signal(ClusterSession session, ContainerId id, String name) {
    SignalContainerRequest.Signal signal = SIGNALS.get(name);
    if (signal == null) {
      throw WeftException.invalidRequest(
          "-signal takes one of " + new TreeSet<>(SIGNALS.keySet()) + ", not '" + name + "'.");
    }
    format.announce("Signalling container " + id);
    session.client().signal(id, signal);
    format.print(
        () -> "",
        () -> "Sent " + name + " to " + id + ".",
        () -> new SignalJson(id.toString(), name));
  }

  private static List<ContainerReport> list(ClusterSession session, String id) {
    if (!ShortIds.isAttempt(id)) {
      return session.client().containers(session.ids().application(id));
    }
    AttemptId attempt = session.ids().attempt(id);
    return session.client().containers(attempt.application()).stream()
        .filter(container -> ContainerViews.id(container).attempt().equals(attempt))
        .toList();
  }

  private static ContainerId read(ClusterSession session, String text) {
    return session
        .ids()
        .container(text, id -> session.client().containers(id).stream().map(ContainerViews::id));
  }

  private static ContainerReport find(ClusterSession session, ContainerId id) {
    String missing = "Container with id '" + id + "' doesn't exist in RM or Timeline Server.";
    return YarnStyleFailure.ifMissing(
            "Application for " + missing, () -> session.client().containers(id.application()))
        .stream()
        .filter(container -> ContainerViews.id(container).equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new YarnStyleFailure(
                    missing,
                    WeftException.invalidRequest(
                        id
                            + " has ended, or never was. 'weft logs "
                            + id
                            + "' has what it wrote.")));
  }
}
