package io.weft.cli.queues;

import io.weft.cli.local.Clusters;
import io.weft.cli.output.Format;
import io.weft.cli.output.Json;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import io.weft.proto.QueueStatus;
import io.weft.sdk.client.WeftClient;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "queue",
    customSynopsis = "weft queue (-list [QUEUE] | -status QUEUE | CHANGE...) [--json]",
    description = "List, inspect and change queues.",
    footer = "%nThe changes of one command are made together or not at all, and survive restarts.")
public final class QueueCommand implements Runnable {
  private static final String ALL = "all";

  private static final class Action {
    @Option(
        names = {"-list", "--list"},
        arity = "0..1",
        fallbackValue = ALL,
        paramLabel = "QUEUE",
        description = "List all queues, or one and those below it.")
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

  @Mixin private Format format = new Format();

  @Override
  public void run() {
    try (WeftClient client = WeftClient.connect(Clusters.existing())) {
      if (action.changes != null) {
        print(client.changeQueues(action.changes.edits()));
      } else if (action.status != null) {
        QueueStatus queue = find(client.queues(), action.status);
        format.print(() -> QueueViews.details(queue), () -> QueueViews.json(queue));
      } else {
        List<QueueStatus> all = client.queues();
        print(action.list.equalsIgnoreCase(ALL) ? all : subtree(all, find(all, action.list)));
      }
    }
  }

  private void print(List<QueueStatus> queues) {
    format.print(() -> QueueViews.table(queues), () -> Json.array(queues, QueueViews::json));
  }

  private static List<QueueStatus> subtree(List<QueueStatus> all, QueueStatus top) {
    return all.stream()
        .filter(queue -> (queue.getPath() + ".").startsWith(top.getPath() + "."))
        .toList();
  }

  /** By its full path, or by an end of it that no other queue shares. */
  static QueueStatus find(List<QueueStatus> all, String text) {
    String name = text.strip();
    List<QueueStatus> matches =
        all.stream().filter(queue -> ("." + queue.getPath()).endsWith("." + name)).toList();
    if (matches.isEmpty()) {
      throw new WeftException(
          ErrorCode.QUEUE_NOT_FOUND,
          "There is no queue '" + name + "'. 'weft queue -list' names them all.");
    }
    // Parents come first, so an exact match does too.
    if (matches.size() > 1 && !matches.get(0).getPath().equals(name)) {
      throw WeftException.invalidRequest(
          "'"
              + name
              + "' could be any of "
              + matches.stream().map(QueueStatus::getPath).toList()
              + ". Give the full path.");
    }
    return matches.get(0);
  }
}
