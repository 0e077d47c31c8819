package io.weft.shell.master;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.LaunchSpec;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class GangVariablesTest {
  private static final List<String> HOSTS = List.of("a", "b", "a");

  @Test
  void localRanksCountTheMembersOfAHost() {
    assertThat(told(false, Map.of()))
        .extracting(told -> told.get("LOCAL_RANK") + " of " + told.get("LOCAL_WORLD_SIZE"))
        .containsExactly("0 of 2", "0 of 1", "1 of 2");
  }

  @Test
  void withGpusTheLocalRankIsTheNumberOfTheMembersOwn() {
    assertThat(told(true, Map.of())).extracting(told -> told.get("LOCAL_RANK")).containsOnly("0");
  }

  @Test
  void ncclIsToldThatMembersWithGpusShareNoHost() {
    assertThat(told(true, Map.of()))
        .extracting(told -> told.get("NCCL_HOSTID"))
        .containsExactly("a/0", null, "a/2");
  }

  @Test
  void torchrunsOptionsFollowWhatTheUserHasSet() {
    assertThat(told(false, Map.of("MASTER_PORT", "7")).get(2))
        .containsAllEntriesOf(
            Map.of(
                "PET_NNODES", "3",
                "PET_NODE_RANK", "2",
                "PET_MASTER_ADDR", "a",
                "PET_MASTER_PORT", "7"));
  }

  @Test
  void glooIsGivenTheInterfaceTowardsAnotherHostIfThereIsOne() {
    assertThat(GangVariables.of(HOSTS, OptionalInt.empty(), false, Map.of()))
        .extracting(launch -> launch.getInterfaceVariable().getHost())
        .containsExactly("b", "a", "b");
    assertThat(GangVariables.of(List.of("a", "a"), OptionalInt.empty(), false, Map.of()))
        .noneMatch(LaunchSpec::hasInterfaceVariable);
  }

  private static List<Map<String, String>> told(boolean withGpus, Map<String, String> users) {
    return GangVariables.of(HOSTS, OptionalInt.of(1), withGpus, users).stream()
        .map(LaunchSpec::getEnvironmentMap)
        .toList();
  }
}
