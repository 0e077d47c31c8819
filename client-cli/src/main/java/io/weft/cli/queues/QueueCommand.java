package io.weft.cli.queues;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.weft.cli.frame.YarnStyleFailure;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.SessionCommand;
import io.weft.common.errors.WeftException;
import io.weft.common.reports.QueueFigures;
import io.weft.common.reports.SchedulerJson;
import io.weft.proto.QueueEdit;
import io.weft.proto.QueueStatus;
import java.util.ArrayList;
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

  /** The options of {@code weft queue} that change queues. Those of one command apply together. */
  static final class QueueEdits {
    @Option(
        names = {"-update", "--update"},
        paramLabel = "PATH:KEY=VALUE,...",
        description = "Set properties, named as in the queue file. An empty value unsets one.")
    private List<String> updates = new ArrayList<>();

    @Option(
        names = {"-add", "--add"},
        paramLabel = "PATH:KEY=VALUE,...",
        description = "Make a queue.")
    private List<String> additions = new ArrayList<>();

    @Option(
        names = {"-remove", "--remove"},
        paramLabel = "PATH",
        description = "Remove a queue.")
    private List<String> removals = new ArrayList<>();

    @Option(
        names = {"-revert", "--revert"},
        paramLabel = "PATH",
        description = "Undo all such changes there and below, so that the queue file applies.")
    private List<String> reverts = new ArrayList<>();

    /** A comma that no KEY= follows, or that is in brackets, is part of a value such as an ACL. */
    private static final Splitter PROPERTIES =
        Splitter.onPattern(",(?=\\s*[\\w./-]+\\s*=)(?![^\\[]*])").omitEmptyStrings();

    List<QueueEdit> edits() {
      List<QueueEdit> edits = new ArrayList<>();
      reverts.forEach(text -> edits.add(parse(QueueEdit.Kind.REVERT, text)));
      removals.forEach(text -> edits.add(parse(QueueEdit.Kind.REMOVE, text)));
      additions.forEach(text -> edits.add(parse(QueueEdit.Kind.ADD, text)));
      updates.forEach(text -> edits.add(parse(QueueEdit.Kind.UPDATE, text)));
      return edits;
    }

    static QueueEdit parse(QueueEdit.Kind kind, String text) {
      String[] parts = text.split(":", 2);
      QueueEdit.Builder edit = QueueEdit.newBuilder().setKind(kind).setPath(parts[0].strip());
      for (String property : PROPERTIES.split(parts.length == 2 ? parts[1] : "")) {
        String[] pair = property.split("=", 2);
        if (pair.length != 2) {
          throw malformed(text);
        }
        // Not stripped: an ACL that starts with a space names groups.
        edit.putProperties(pair[0].strip(), pair[1]);
      }
      if (kind == QueueEdit.Kind.UPDATE && edit.getPropertiesCount() == 0) {
        throw malformed(text);
      }
      return edit.build();
    }

    private static WeftException malformed(String text) {
      return WeftException.invalidRequest(
          "'"
              + text
              + "' is not a queue with properties. Write root.etl:capacity=40,state=RUNNING.");
    }
  }
}
