package io.weft.nm;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.nm.cgroups.CgroupMount;
import io.weft.nm.rig.Checks;
import io.weft.nm.rig.PlainRunner;
import io.weft.nm.system.SystemPrograms;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class NamespacesTest {
  @Test
  @Tag("slow")
  void networkLimitsAndFullDisksHold() throws IOException {
    Checks.requireNamespaces();
    Prerequisites.require(
        Checks.succeeds("sh", "-c", "command -v nft && command -v tc"), "nftables and iproute2");
    Prerequisites.require(
        CgroupMount.all().stream().anyMatch(CgroupMount::isUnified), "a cgroup2 mount");
    List<String> command = new ArrayList<>(List.of("unshare", "--mount", "--net"));
    command.addAll(Checks.java(PlainRunner.class, NamespacedScenarios.class.getName()));

    SystemPrograms.Result result = SystemPrograms.run(command, Duration.ofMinutes(2));

    assertThat(result.exitCode()).as(result.output()).isZero();
  }
}
