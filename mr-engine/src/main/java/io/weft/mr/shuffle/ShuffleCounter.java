package io.weft.mr.shuffle;

/** How map output reached the reducers. Together these make {@code REDUCE_SHUFFLE_BYTES}. */
public enum ShuffleCounter {
  /** Read straight from the files of the reducer's own node. */
  LOCAL_BYTES,
  /** Fetched from another node's shuffle service. */
  REMOTE_BYTES
}
