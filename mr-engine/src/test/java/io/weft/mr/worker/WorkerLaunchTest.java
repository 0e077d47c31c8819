package io.weft.mr.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.util.List;
import org.junit.jupiter.api.Test;

class WorkerLaunchTest {
  /** The JVM says nothing of a name that matches no method. */
  @Test
  void everyMethodThatTheCompilerIsToldOfExists() throws Exception {
    for (String method : WorkerLaunch.COMPILED_APART) {
      List<String> parts = Splitter.on("::").splitToList(method);

      assertThat(Class.forName(parts.get(0))).hasDeclaredMethods(parts.get(1));
    }
  }
}
