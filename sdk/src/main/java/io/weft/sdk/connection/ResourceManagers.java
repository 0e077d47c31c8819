package io.weft.sdk.connection;

import io.grpc.Channel;
import io.weft.common.cluster.ClusterAccess;
import io.weft.common.rpc.RpcChannel;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** Connections to a cluster's ResourceManagers, and a guess at which of them leads. */
public final class ResourceManagers implements AutoCloseable {
  private final ClusterAccess access;
  private final List<RpcChannel> channels;
  private final AtomicInteger guess = new AtomicInteger();

  public ResourceManagers(ClusterAccess access) {
    this.access = access;
    this.channels = access.resourceManagers().stream().map(RpcChannel::new).toList();
  }

  public Channel leader() {
    RpcChannel leader = channels.get(guess.get());
    leader.connect();
    return leader.as(access.token());
  }

  public void tryNext() {
    guess.updateAndGet(index -> (index + 1) % channels.size());
  }

  @Override
  public void close() {
    channels.forEach(RpcChannel::close);
  }

  @Override
  public String toString() {
    return channels.stream()
        .map(channel -> channel.peer().toString())
        .collect(Collectors.joining(" or "));
  }
}
