package io.weft.nm;

import static io.weft.nm.rig.Checks.runs;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.nm.rig.Checks;
import io.weft.nm.rig.LoneNode;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WithoutCgroupsTest extends OnANode {
  private static final Map<String, String> OFF =
      Map.of("weft.nodemanager.cgroups.enabled", "false");

  @Test
  void theMemoryOfTheWholeProcessTreeIsWatched() {
    String holds = "perl -e '$held = \"x\"; $held x= 24 << 20; sleep 600'";

    ContainerExit exit = start(OFF).start(shell(holds + " & " + holds), Resources.of(40, 1)).exit();

    assertThat(exit.getReason()).isEqualTo(ExitReason.MEMORY_LIMIT);
    assertThat(exit.getDiagnostics()).contains("limit is 40 MiB");
  }

  @Test
  void aNewSizeIsWatchedByTheNodesSuccessorToo() throws IOException {
    TestContainer container =
        start(OFF)
            .start(
                "echo up; until test -e %s; do sleep 0.01; done;".formatted(file("go"))
                    + " perl -e '$held = \"x\"; $held x= 64 << 20; sleep 600'");
    container.firstLine();
    container.resize(Resources.of(40, 1));

    rig.restartNode(OFF);
    Files.createFile(file("go"));

    assertThat(container.exit().getDiagnostics()).contains("limit is 40 MiB");
  }

  @Test
  void descendantsThatLeftTheSessionOrTheEnvironmentAreStillFound() {
    TestApplication application = start(OFF);

    String detach =
        "(%s sleep 600 & until grep -q '(sleep) S' /proc/$!/stat; do :; done; echo $!);";

    String pids =
        application.start(detach.formatted("setsid") + detach.formatted("env -i")).output();

    assertThat(pids.lines()).hasSize(2).noneMatch(pid -> runs(pid));
  }

  @Test
  void onAReadOnlyTreeTheNodeRunsAndSaysWhatItCannotEnforce() throws Exception {
    Checks.requireNamespaces();
    String readOnly =
        "for tree in $(findmnt -lno TARGET -t cgroup,cgroup2); do"
            + " mount -o remount,bind,ro $tree; done; exec \"$@\"";
    Process node = LoneNode.start(rig, "unshare", "--mount", "sh", "-c", readOnly, "sh");
    try {
      assertThat(rig.application().start("echo größe").output()).isEqualTo("größe\n");
      assertThat(rig.enforcement(Resources.VCORES).getEnforced()).isFalse();
      assertThat(rig.enforcement(Resources.MEMORY).getDetail())
          .contains("process tree", "Read-only file system");
      assertThat(rig.folder().resolve("node.log")).content().contains("does not enforce vcores");
    } finally {
      node.getOutputStream().close();
      node.waitFor();
    }
  }
}
