package io.weft.cli.queues;

import com.google.common.base.Splitter;
import io.weft.common.errors.WeftException;
import io.weft.proto.QueueEdit;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options of {@code weft queue} that change queues. Those of one command apply together. */
final class QueueEdits {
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
        "'" + text + "' is not a queue with properties. Write root.etl:capacity=40,state=RUNNING.");
  }
}
