package io.weft.sdk.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.proto.Explanation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

class WaitReasonsTest {
  @Test
  void aReasonIsToldOnceAndOnlyIfItLasts() {
    Iterator<String> answers =
        List.of(
                "starting",
                "full, 512 MiB free",
                "full, 1 GiB free",
                "full, 2 GiB free",
                "no GPU",
                "no GPU")
            .iterator();
    List<String> told = new ArrayList<>();
    WaitReasons reasons =
        new WaitReasons(
            () -> Explanation.newBuilder().addReasons(answers.next()).build(), told::add);

    while (answers.hasNext()) {
      reasons.check();
    }

    assertThat(told).containsExactly("full, 1 GiB free", "no GPU");
  }
}
