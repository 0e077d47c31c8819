package io.weft.nm.exec;

import com.google.protobuf.ByteString;
import io.weft.proto.CommandOutput;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;

/** A command's output until its client has it. While the client is behind, the command waits. */
final class OutputBuffer {
  private static final int MAX_WAITING_BYTES = 512 << 10;
  private static final int READ_BYTES = 64 << 10;

  private final CommandOutput.Builder waiting = CommandOutput.newBuilder();

  /** Kept until the client asks for what follows it. */
  private CommandOutput sent = CommandOutput.getDefaultInstance();

  private CompletableFuture<Void> news = new CompletableFuture<>();
  private boolean discarding;

  /** Blocks until the stream ends. */
  Void collect(InputStream stream, boolean isStderr) throws IOException, InterruptedException {
    try (stream) {
      byte[] bytes = new byte[READ_BYTES];
      for (int count = stream.read(bytes); count >= 0; count = stream.read(bytes)) {
        add(ByteString.copyFrom(bytes, 0, count), isStderr).complete(null);
      }
    }
    return null;
  }

  void end(int exitCode, boolean containerEnded) {
    CompletableFuture<Void> awaited;
    synchronized (this) {
      waiting.setExitCode(exitCode).setContainerEnded(containerEnded);
      awaited = news;
    }
    awaited.complete(null);
  }

  /** No client is left to take it. */
  synchronized void discard() {
    discarding = true;
    notifyAll();
  }

  /** Completes once {@link #takeAfter} has something to give. */
  synchronized CompletableFuture<Void> whenAnyAfter(long seen) {
    return sent.getSequence() > seen ? CompletableFuture.completedFuture(null) : news.copy();
  }

  synchronized CommandOutput takeAfter(long seen) {
    if (sent.getSequence() <= seen) {
      if (waitingBytes() == 0 && !waiting.hasExitCode()) {
        return CommandOutput.newBuilder().setSequence(seen).build();
      }
      sent = waiting.setSequence(sent.getSequence() + 1).build();
      waiting.clear();
      news = new CompletableFuture<>();
      notifyAll();
    }
    return sent;
  }

  private synchronized CompletableFuture<Void> add(ByteString bytes, boolean isStderr)
      throws InterruptedException {
    while (waitingBytes() >= MAX_WAITING_BYTES && !discarding) {
      wait();
    }
    if (discarding) {
      return news;
    } else if (isStderr) {
      waiting.setStderr(waiting.getStderr().concat(bytes));
    } else {
      waiting.setStdout(waiting.getStdout().concat(bytes));
    }
    return news;
  }

  private int waitingBytes() {
    return waiting.getStdout().size() + waiting.getStderr().size();
  }
}
