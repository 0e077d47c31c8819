package io.weft.common.resources;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.MemorySettings;
import io.weft.proto.RegisterMasterResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryGrowthTest {
  @Test
  void theLimitIsFourTimesTheContainerThatTheRequestIsRoundedUpTo() {
    MemoryGrowth growth =
        new MemoryGrowth(1100, 1100, MemorySettings.newBuilder().setGrows(true).build());
    growth.setLimits(
        RegisterMasterResponse.newBuilder()
            .setMinimumAllocation(Resources.of(1024, 1).toProto())
            .setMemoryIncrementMb(1024)
            .build());

    assertThat(growth.after(MemoryShortage.KILLED, 4096)).hasValue(8192);
    assertThat(growth.after(MemoryShortage.KILLED, 6144)).hasValue(8192);
    assertThat(growth.after(MemoryShortage.KILLED, 8192)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "Java heap space, true",
    "GC overhead limit exceeded, true",
    "Cannot reserve 8192 bytes of direct buffer memory, true",
    "Requested array size exceeds VM limit, false",
    "unable to create native thread, false"
  })
  void onlyAnErrorThatMoreMemoryCuresIsAShortage(String message, boolean isShortage) {
    assertThat(MemoryShortage.in(new OutOfMemoryError(message).toString()).isPresent())
        .isEqualTo(isShortage);
  }
}
