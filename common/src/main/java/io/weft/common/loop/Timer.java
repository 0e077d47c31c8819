package io.weft.common.loop;

/** An event that is due later. */
public interface Timer {
  /** Stands in where no timer is set. */
  Timer NONE = () -> {};

  /** Once this has been called on the loop, the event does not run. */
  void cancel();
}
