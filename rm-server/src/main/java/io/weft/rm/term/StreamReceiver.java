package io.weft.rm.term;

/**
 * Takes a peer's stream into the core, on the event loop. Nothing comes once its outlet has ended.
 */
public interface StreamReceiver<T> {
  /** A {@code WeftException} from here fails the stream. */
  void receive(T message);

  /** The stream is over, whichever side ended it. */
  void closed();
}
