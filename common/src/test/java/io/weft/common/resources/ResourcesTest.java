package io.weft.common.resources;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ResourcesTest {
  private static final String GPU = "yarn.io/gpu";

  @Test
  void fitsOnlyWhereEveryResourceHasRoom() {
    Resources ask = Resources.of(1024, 1).with(GPU, 2);

    assertThat(ask.fitsIn(ask)).isTrue();
    assertThat(ask.fitsIn(Resources.of(8192, 8))).isFalse();
    assertThat(ask.fitsIn(Resources.of(8192, 0).with(GPU, 2))).isFalse();
    assertThat(ask.fitsIn(Resources.of(1023, 8).with(GPU, 2))).isFalse();
  }

  @Test
  void anAmountOfZeroIsTheSameAsNone() {
    Resources held = Resources.of(512, 1).with(GPU, 1);

    assertThat(held.times(2).minus(held).minus(held)).isEqualTo(Resources.NONE);
    assertThat(held.min(Resources.of(256, 4))).isEqualTo(Resources.of(256, 1));
    assertThat(Resources.from(held.toProto())).isEqualTo(held);
  }

  @Test
  void aRemainderIsNeverLessThanNothingOfAnyResource() {
    Resources node = Resources.of(4096, 4);

    assertThat(node.remainderAfter(Resources.of(1024, 8))).isEqualTo(Resources.of(3072, 0));
    assertThat(node.remainderAfter(Resources.of(0, 1).with(GPU, 1)))
        .isEqualTo(Resources.of(4096, 3));
  }

  @Test
  void readsAsAPersonWouldSayIt() {
    assertThat(Resources.of(1536, 1).with(GPU, 2)).hasToString("1.5 GiB, 1 vcore, 2 yarn.io/gpu");
    assertThat(Resources.of(100, 2)).hasToString("100 MiB, 2 vcores");
  }
}
