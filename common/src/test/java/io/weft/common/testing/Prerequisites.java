package io.weft.common.testing;

import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Assumptions;

/** What a test needs from the machine. With WEFT_NO_SKIPS set, as in CI, a lack fails the test. */
public final class Prerequisites {
  private Prerequisites() {}

  public static void require(boolean present, String what) {
    if (System.getenv("WEFT_NO_SKIPS") != null) {
      Assertions.assertTrue(present, "This test needs " + what);
    }
    Assumptions.assumeTrue(present, "This test needs " + what);
  }

  public static void requireRoot() {
    require(System.getProperty("user.name").equals("root"), "root");
  }
}
