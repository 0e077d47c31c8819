package io.weft.common.loop;

/** Time, injected so that a simulation can own it. */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        @Override
        public long wallMs() {
          return System.currentTimeMillis();
        }

        @Override
        public long monotonicMs() {
          return System.nanoTime() / 1_000_000;
        }
      };

  /** Since 1970. For times that are shown, stored or sent; it can jump. */
  long wallMs();

  /** Since an arbitrary start. For time-outs and durations. */
  long monotonicMs();
}
