package io.weft.cli.queues;

import com.google.common.collect.Lists;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.common.reports.QueueFigures;
import io.weft.common.reports.SchedulerJson;
import io.weft.proto.QueueStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "queue",
    customSynopsis = "weft queue (-list [QUEUE] | -status QUEUE | CHANGE...) [--json]",
    description = "List, inspect and change queues.",
    exitCodeOnInvalidInput = YarnStyleFailure.EXIT_CODE,
    footer = "%nThe changes of one command are made together or not at all, and survive restarts.")
public final class QueueCommand extends SessionCommand {
  private static final String ALL = "all";

  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        arity = "0..1",
        fallbackValue = ALL,
        paramLabel = "QUEUE",
        description = "List all queues, or those below one.")
    String list = ALL;

    @Option(
        names = {"-status", "--status"},
        paramLabel = "QUEUE",
        description = "Print its report.")
    @Nullable String status;

    @ArgGroup(exclusive = false)
    @Nullable QueueEdits changes;
  }

  @ArgGroup(multiplicity = "1")
  private Action action = new Action();

  @Override
  protected void run(ClusterSession session) {
    if (action.changes != null) {
      printTree(session.client().changeQueues(action.changes.edits()));
    } else if (action.status != null) {
      QueueStatus queue = find(session.client().queues(), action.status);
      format.print(
          () -> QueueLayouts.yarnDetails(queue, SchedulerJson.name(session.cluster())),
          () -> QueueLayouts.terminalDetails(queue),
          () -> QueueJson.of(queue));
    } else {
      List<QueueStatus> all = session.client().queues();
      QueueFigures top =
          new QueueFigures(action.list.equalsIgnoreCase(ALL) ? all.get(0) : find(all, action.list));
      printTree(all.stream().filter(queue -> top.covers(queue.getPath())).toList());
    }
  }

  /** YARN's table leaves out the queue at the top. */
  private void printTree(List<QueueStatus> queues) {
    format.print(
        () -> QueueLayouts.yarnTable(queues.subList(1, queues.size())),
        () -> QueueLayouts.terminalTable(queues),
        () -> Lists.transform(queues, QueueJson::of));
  }

  private static QueueStatus find(List<QueueStatus> all, String name) {
    return YarnStyleFailure.ifMissing(
        "Cannot get queue from RM by queueName = " + name + ", please check.",
        () -> QueueFigures.find(all, name));
  }
}
