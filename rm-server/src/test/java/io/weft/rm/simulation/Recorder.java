package io.weft.rm.simulation;

import io.weft.common.errors.WeftException;
import io.weft.rm.term.StreamSender;
import java.util.ArrayList;
import java.util.List;

/** Stands where a peer's stream would, and keeps what the core sends down it. */
public final class Recorder<T> implements StreamSender<T> {
  private final List<T> messages = new ArrayList<>();
  private WeftException failure;
  private boolean completed;

  public List<T> messages() {
    return messages;
  }

  public T last() {
    return messages.get(messages.size() - 1);
  }

  public WeftException failure() {
    return failure;
  }

  public boolean isCompleted() {
    return completed;
  }

  @Override
  public void send(T message) {
    if (!completed && failure == null) {
      messages.add(message);
    }
  }

  @Override
  public void complete() {
    completed = true;
  }

  @Override
  public void fail(WeftException reason) {
    failure = reason;
  }
}
