package io.weft.shell.master;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class GangVariablesTest {
  private static final List<String> HOSTS = List.of("a", "b", "a");

  @Test
  void localRanksCountTheMembersOfAHost() {
    assertThat(GangVariables.of(HOSTS, OptionalInt.of(1), false))
        .extracting(told -> told.get("LOCAL_RANK") + " of " + told.get("LOCAL_WORLD_SIZE"))
        .containsExactly("0 of 2", "0 of 1", "1 of 2");
  }

  @Test
  void withGpusTheLocalRankIsTheNumberOfTheMembersOwn() {
    assertThat(GangVariables.of(HOSTS, OptionalInt.of(1), true))
        .extracting(told -> told.get("LOCAL_RANK"))
        .containsOnly("0");
  }

  @Test
  void ncclIsToldThatMembersWithGpusShareNoHost() {
    assertThat(GangVariables.of(HOSTS, OptionalInt.of(1), true))
        .extracting(told -> told.get("NCCL_HOSTID"))
        .containsExactly("a/0", null, "a/2");
  }
}
