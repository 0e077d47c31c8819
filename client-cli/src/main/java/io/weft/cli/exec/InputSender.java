package io.weft.cli.exec;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.DaemonThreads;
import io.weft.proto.ErrorCode;
import io.weft.proto.InputPosition;
import io.weft.proto.WriteInputRequest;
import io.weft.sdk.client.ContainerChannel;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/**
 * Sends the whole of stdin to one command, no faster than that reads it. It outlasts any outage,
 * since it is for others to find out that the command has been lost.
 */
public final class InputSender implements AutoCloseable {
  /** Stands for the command that the container was launched with. */
  public static final long CONTAINERS_OWN = 0;

  /** The node hears from us this often while the input is silent. */
  private static final Duration HEARTBEAT = Duration.ofSeconds(10);

  private static final Duration RETRY_PAUSE = Duration.ofSeconds(1);

  private final CountDownLatch closed = new CountDownLatch(1);
  private final StandardInput input;
  private final ContainerChannel container;
  private final long command;

  private InputSender(StandardInput input, ContainerChannel container, long command) {
    this.input = input;
    this.container = container;
    this.command = command;
  }

  /** After a failure the command still waits for its input, so {@code onFailure} must end it. */
  public static InputSender start(
      StandardInput input,
      ContainerChannel container,
      long command,
      Consumer<WeftException> onFailure) {
    InputSender sender = new InputSender(input, container, command);
    DaemonThreads.named("input sender").newThread(() -> sender.run(onFailure)).start();
    return sender;
  }

  /** Closes the channel too. */
  @Override
  public void close() {
    closed.countDown();
    container.close();
  }

  private void run(Consumer<WeftException> onFailure) {
    try {
      InputPosition position = InputPosition.getDefaultInstance();
      while (!position.getClosed() && closed.getCount() > 0) {
        position = sendFrom(position);
      }
    } catch (WeftException failure) {
      if (closed.getCount() > 0) {
        onFailure.accept(failure);
      }
    } catch (IOException e) {
      onFailure.accept(StandardInput.unreadable(e));
    }
  }

  private InputPosition sendFrom(InputPosition position) throws IOException {
    Optional<ByteString> data = input.read(position.getOffset(), HEARTBEAT);
    WriteInputRequest request =
        WriteInputRequest.newBuilder()
            .setCommand(command)
            .setOffset(position.getOffset())
            .setData(data.orElse(ByteString.EMPTY))
            .setEnd(data.isEmpty())
            .build();
    try {
      return closed.getCount() == 0 ? position : container.call(node -> node.writeInput(request));
    } catch (WeftException failure) {
      // A new leader knows a container only once its node has registered.
      if (!failure.isRetryable() && failure.code() != ErrorCode.CONTAINER_NOT_FOUND) {
        throw failure;
      }
      var unused = Uninterruptibles.awaitUninterruptibly(closed, RETRY_PAUSE);
      return position;
    }
  }
}
