package io.weft.nm;

import static io.weft.nm.rig.TestApplication.USUAL;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.common.resources.Sizes;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ExitReason;
import org.junit.jupiter.api.Test;

/** What needs a real disk below the node. .ci/cgroup2 runs this class on version 2 as well. */
class DiskLimitsTest extends OnANode {
  @Test
  void directWritesAreThrottledAndCounted() {
    TestApplication application = start();
    rig.requireEnforced(Resources.DISK_IO);
    long startNanos = System.nanoTime();

    TestContainer container =
        application.start(
            shell("dd if=/dev/zero of=out bs=64k count=32 oflag=direct"),
            USUAL.with(Resources.DISK_IO, 2));

    assertThat(container.exit().getUsage().getDiskWrittenBytes()).isGreaterThan(Sizes.MEBIBYTE);
    assertThat((System.nanoTime() - startNanos) / 1_000_000).isGreaterThan(700);
  }

  @Test
  void whatAContainerWritesToItsApplicationsFoldersCountsAgainstItAlone() {
    TestApplication application = start();
    Resources twoMebibytes = USUAL.with(Resources.DISK_SPACE, 2);

    TestContainer hoarder =
        application.start(
            shell("head -c 3M /dev/zero >$LOCAL_DIRS/hoard; sleep 600"), twoMebibytes);
    assertThat(hoarder.exit().getReason()).isEqualTo(ExitReason.DISK_LIMIT);
    assertThat(hoarder.exit().getDiagnostics()).contains("$LOCAL_DIRS");

    assertThat(application.start(shell("sleep 0.3; ls $LOCAL_DIRS"), twoMebibytes).output())
        .isEqualTo("hoard\n");
  }

  @Test
  void aSiblingsWritesGetOnlyTheSiblingKilled() {
    TestApplication application = start();
    TestContainer modest =
        application.start(shell("echo up; sleep 600"), USUAL.with(Resources.DISK_SPACE, 1));
    modest.firstLine();

    TestContainer hoarder =
        application.start(
            shell("while sleep 0.1; do head -c 3M /dev/zero >>$LOCAL_DIRS/hoard; done"),
            USUAL.with(Resources.DISK_SPACE, 10));

    assertThat(hoarder.exit().getReason()).isEqualTo(ExitReason.DISK_LIMIT);
    assertThat(modest.stop().getReason()).isEqualTo(ExitReason.STOPPED_BY_MASTER);
  }

  @Test
  void pageCacheDoesNotGetAContainerKilled() {
    TestApplication application = start();
    rig.requireEnforced(Resources.DISK_IO);

    TestContainer container =
        application.start(
            shell("head -c 200M /dev/zero >out; cat out | wc -c"), Resources.of(24, 1));

    assertThat(container.output()).isEqualTo((200 << 20) + "\n");
  }
}
