package io.weft.common.loop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadFailuresTest {
  @ParameterizedTest
  @ValueSource(strings = {"master", "daemon"})
  void aProcessEndsWithTheCauseInsteadOfWaitingForADeadThread(String kind) throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Waiter.class.getName(),
                kind)
            .redirectErrorStream(true)
            .start();

    String output = new String(process.getInputStream().readAllBytes(), UTF_8);

    assertThat(process.waitFor()).isEqualTo(1);
    assertThat(output).contains("'weft first 1' has failed", "An exception", "the process ends");
    assertThat(output.contains("An error")).isEqualTo(kind.equals("daemon"));
  }

  public static final class Waiter {
    public static void main(String[] arguments) throws InterruptedException {
      if (arguments[0].equals("master")) {
        ThreadFailures.haltOnAny();
      } else {
        ThreadFailures.exitOnError();
      }
      run(
          "first",
          () -> {
            throw new IllegalStateException("An exception");
          });
      run(
          "second",
          () -> {
            throw new InternalError("An error");
          });
      new CountDownLatch(1).await();
    }

    private static void run(String name, Runnable work) throws InterruptedException {
      Thread thread = DaemonThreads.named(name).newThread(work);
      thread.start();
      thread.join();
    }
  }
}
