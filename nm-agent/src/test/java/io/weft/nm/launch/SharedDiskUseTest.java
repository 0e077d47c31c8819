package io.weft.nm.launch;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.ids.ApplicationId;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class SharedDiskUseTest {
  private static final ApplicationId APPLICATION = new ApplicationId(1_700_000_000_000L, 1);

  private final SharedDiskUse scratch = new SharedDiskUse();
  private final AtomicLong own = new AtomicLong(1);
  private final AtomicLong siblings = new AtomicLong(1);
  private final SharedDiskUse.Share share = scratch.open(APPLICATION, own::get);
  private final SharedDiskUse.Share sibling = scratch.open(APPLICATION, siblings::get);

  @Test
  void aContainerThatWritesMuchElsewherePaysOnlyForWhatItsSiblingCannotHaveWritten()
      throws IOException {
    share.charge(() -> 0);
    own.addAndGet(5_000);
    siblings.addAndGet(900);

    assertThat(share.charge(() -> 1_000)).isEqualTo(100);
  }

  @Test
  void theLastWritesOfASiblingThatEndsAreNotPassedOn() throws IOException {
    share.charge(() -> 0);
    own.addAndGet(5_000);
    siblings.set(0);
    assertThat(share.charge(() -> 1_000)).isZero();

    sibling.close();
    assertThat(share.charge(() -> 2_000)).isZero();
    assertThat(share.charge(() -> 2_300)).isEqualTo(300);
  }
}
