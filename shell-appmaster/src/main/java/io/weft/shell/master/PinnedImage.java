package io.weft.shell.master;

import io.weft.proto.Grant;
import io.weft.proto.LaunchSpec;
import io.weft.proto.shell.JournalEntry;
import io.weft.sdk.master.MasterSession;
import java.util.function.BiConsumer;

/**
 * The one digest that all runs of a job's members use, wherever its tag may move. The first node
 * that answers decides it, and nothing is launched until the journal has it.
 */
final class PinnedImage {
  private final LaunchSpec launch;
  private final MasterSession cluster;
  private final BiConsumer<JournalEntry.Builder, Runnable> journal;
  private String reference = "";
  private boolean durable;

  /** {@code journal} takes an entry, and what to run once that is durable. */
  PinnedImage(
      LaunchSpec launch,
      MasterSession cluster,
      BiConsumer<JournalEntry.Builder, Runnable> journal) {
    this.launch = launch;
    this.cluster = cluster;
    this.journal = journal;
  }

  void replay(JournalEntry entry) {
    if (entry.hasImage()) {
      reference = entry.getImage();
      durable = true;
    }
  }

  /** If the grant's node cannot find the image, the grant's exit comes instead. */
  void whenKnown(Grant grant, Runnable next) {
    if (durable || !launch.hasImage()) {
      next.run();
      return;
    }
    cluster.resolveImage(
        grant,
        launch.getImage(),
        answer -> {
          reference = reference.isEmpty() ? answer : reference;
          journal.accept(
              JournalEntry.newBuilder().setImage(reference),
              () -> {
                durable = true;
                next.run();
              });
        });
  }

  /** The job's launch, with the digest in place of the tag. */
  LaunchSpec.Builder launch() {
    return launch.hasImage()
        ? launch.toBuilder()
            .setImage(launch.getImage().toBuilder().setReference(reference))
            .putEnvironment("WEFT_IMAGE", reference)
        : launch.toBuilder();
  }
}
