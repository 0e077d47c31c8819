package io.weft.rm.term;

import io.weft.common.errors.WeftException;

/** The core's end of a stream to a peer. No call blocks, and after the stream's end none acts. */
public interface StreamSender<T> {
  void send(T message);

  void complete();

  void fail(WeftException reason);
}
