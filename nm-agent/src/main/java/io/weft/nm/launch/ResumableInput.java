package io.weft.nm.launch;

import com.google.protobuf.ByteString;
import io.weft.common.errors.WeftException;
import io.weft.nm.system.BlockingThreads;
import io.weft.nm.system.FailureMessages;
import io.weft.proto.ErrorCode;
import io.weft.proto.InputPosition;
import io.weft.proto.WriteInputRequest;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** A command's stdin, which gets each byte once however often a client repeats its requests. */
public final class ResumableInput {
  public static final InputPosition CLOSED = InputPosition.newBuilder().setClosed(true).build();

  /** The way to the command. Its methods block, and are called one at a time. */
  interface Pipe {
    InputPosition position() throws IOException;

    void write(ByteString data) throws IOException;

    void end() throws IOException;
  }

  private final Pipe pipe;
  private final BlockingThreads workers;
  private CompletableFuture<InputPosition> latest = CompletableFuture.completedFuture(CLOSED);

  ResumableInput(Pipe pipe, BlockingThreads workers) {
    this.pipe = pipe;
    this.workers = workers;
  }

  /** While a write waits for the command to read, further ones are dropped and share its answer. */
  public synchronized CompletableFuture<InputPosition> write(WriteInputRequest request) {
    if (latest.isDone()) {
      latest = workers.supply(() -> deliver(request));
    }
    return latest.copy();
  }

  private InputPosition deliver(WriteInputRequest request) {
    try {
      InputPosition before = pipe.position();
      if (!before.getClosed() && before.getOffset() == request.getOffset()) {
        pipe.write(request.getData());
        if (request.getEnd()) {
          pipe.end();
        }
      }
      return pipe.position();
    } catch (IOException e) {
      throw new WeftException(
          ErrorCode.UNAVAILABLE, "Cannot pass the input on: " + FailureMessages.describe(e), e);
    }
  }
}
