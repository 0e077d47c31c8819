package io.weft.mr.shuffle;

import io.weft.common.config.Key;

/** A NodeManager's settings for its shuffle service. */
public final class ShuffleKeys {
  public static final Key<Long> PORT =
      Key.of(
          "weft.nodemanager.shuffle.port",
          "0",
          Key.between(0, 65535),
          "The port on which reducers fetch map output. With 0, the node takes a free one and keeps"
              + " it across restarts.");
  public static final Key<Integer> MAX_CONNECTIONS =
      Key.count(
          "weft.nodemanager.shuffle.max-connections",
          2048,
          1,
          "How many fetches the node serves at once. Further ones wait to be accepted.");

  private ShuffleKeys() {}
}
