package io.weft.common.loop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ThreadEventLoopTest {
  private final CompletableFuture<Throwable> fault = new CompletableFuture<>();
  private final ThreadEventLoop loop = new ThreadEventLoop("test loop", 2, fault::complete);

  @AfterEach
  void stop() {
    loop.close();
  }

  @Test
  void aFullLoopRefusesCallersButNotItsOwnWork() {
    CompletableFuture<Void> gate = new CompletableFuture<>();
    CompletableFuture<String> own = new CompletableFuture<>();
    loop.execute(gate::join);
    loop.admit(() -> {});
    loop.admit(() -> {});

    assertThatThrownBy(() -> loop.admit(() -> {}))
        .isInstanceOfSatisfying(
            WeftException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.OVERLOADED));
    loop.execute(() -> own.complete("ran"));
    gate.complete(null);

    assertThat(own.join()).isEqualTo("ran");
    assertThat(loop.query(() -> "room again").join()).isEqualTo("room again");
  }

  @Test
  void aRefusalFailsOnlyItsRequest() {
    CompletableFuture<String> answer =
        loop.query(
            () -> {
              throw WeftException.invalidRequest("no");
            });

    assertThatThrownBy(answer::join).hasRootCauseMessage("no");
    assertThat(fault).isNotDone();
  }

  @Test
  void aBugInAnEventReachesTheOwner() {
    loop.execute(
        () -> {
          throw new IllegalStateException("bug");
        });

    assertThat(fault.join()).hasMessage("bug");
  }

  @Test
  void aTimerCancelledOnTheLoopNeverRunsEvenIfDue() {
    CompletableFuture<String> first = new CompletableFuture<>();
    loop.execute(
        () -> {
          loop.after(Duration.ZERO, () -> first.complete("cancelled")).cancel();
          loop.after(Duration.ofMillis(1), () -> first.complete("kept"));
        });

    assertThat(first.join()).isEqualTo("kept");
  }
}
