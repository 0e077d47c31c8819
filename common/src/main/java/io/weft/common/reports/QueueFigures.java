package io.weft.common.reports;

import io.weft.common.errors.WeftException;
import io.weft.common.resources.Resources;
import io.weft.proto.ErrorCode;
import io.weft.proto.LabelShare;
import io.weft.proto.QueueStatus;
import java.util.List;
import java.util.stream.Stream;

/** A queue in YARN's terms, where percentages are of memory. */
public record QueueFigures(QueueStatus queue) {
  public String name() {
    return queue.getPath().substring(queue.getPath().lastIndexOf('.') + 1);
  }

  /** Of its parent's guarantee. */
  public float capacity() {
    return (float) (100 * queue.getRules().getGuaranteeOfParent());
  }

  /** Of its parent's maximum. */
  public float maximumCapacity() {
    return (float) (100 * queue.getRules().getMaximumOfParent());
  }

  /** Of its own guarantee, so it can pass 100. */
  public float usedCapacity() {
    return JsonShapes.percent(queue.getUsed(), queue.getGuarantee().getMemoryMb());
  }

  /** Minus one unless its guarantee is given as a weight. */
  public float weight() {
    return queue.getRules().hasWeight() ? (float) queue.getRules().getWeight() : -1;
  }

  /** Its share of the nodes that have no label, and then of each label. */
  public List<LabelShare> shares() {
    LabelShare unlabelled =
        LabelShare.newBuilder()
            .setGuarantee(queue.getGuarantee())
            .setMaximum(queue.getMaximum())
            .setUsed(queue.getUsed())
            .setPending(queue.getPending())
            .build();
    return Stream.concat(Stream.of(unlabelled), queue.getLabelSharesList().stream()).toList();
  }

  public LabelShare shareOf(String label) {
    return shares().stream()
        .filter(share -> share.getLabel().equals(label))
        .findFirst()
        .orElse(LabelShare.getDefaultInstance());
  }

  /** On nodes of any label, or of none. */
  public Resources allPending() {
    return shares().stream()
        .map(share -> Resources.from(share.getPending()))
        .reduce(Resources.NONE, Resources::plus);
  }

  /** By its full path, or by an end of it that no other queue shares. */
  public static QueueStatus find(List<QueueStatus> all, String text) {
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
          "'%s' could be any of %s. Give the full path."
              .formatted(name, matches.stream().map(QueueStatus::getPath).toList()));
    }
    return matches.get(0);
  }

  /** Whether the queue at {@code path} is this one, or below it. */
  public boolean covers(String path) {
    return (path + ".").startsWith(queue.getPath() + ".");
  }
}
