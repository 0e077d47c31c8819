package io.weft.rm.term;

import io.weft.common.errors.WeftException;
import java.util.function.Supplier;

/** The core's end of a stream to a peer. No call blocks, and after the stream's end none acts. */
public interface StreamSender<T> {
  void send(T message);

  /** Sends what the work makes, in its turn. Another thread than the loop may do the work. */
  default void sendResultOf(Supplier<T> work) {
    send(work.get());
  }

  void complete();

  void fail(WeftException reason);
}
