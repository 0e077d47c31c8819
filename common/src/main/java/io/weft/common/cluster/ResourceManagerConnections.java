package io.weft.common.cluster;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.GrpcFutures;
import io.weft.common.rpc.NetworkThreads;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.proto.ElectionServiceGrpc;
import io.weft.proto.Standing;
import io.weft.proto.WatchStandingRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Connections to a cluster's ResourceManagers, and a guess at which of them leads. If there are
 * several, it listens to them all. When one says that it leads, calls to the others are cut off,
 * because a leader that was paused or unplugged would leave them hanging.
 */
public final class ResourceManagerConnections implements AutoCloseable {
  private static final long REWATCH_MS = 500;

  /** After a refusal that is unlikely to pass, and that the ResourceManager logs. */
  private static final long REFUSED_REWATCH_MS = 30_000;

  private final ClusterAccess access;
  private final List<Link> links;
  private final List<Runnable> termListeners = new ArrayList<>();

  /** Null until the first sign-in. */
  private @Nullable Token token;

  private Link presumedLeader;
  private long highestEpoch;
  private boolean watching;
  private boolean closed;

  public ResourceManagerConnections(ClusterAccess access) {
    this.access = access;
    this.token = access.signsIn() ? null : access.token();
    this.links = access.resourceManagers().stream().map(Link::new).toList();
    this.presumedLeader = links.get(0);
  }

  /** It signs in first, if that is due. */
  public Channel leader() {
    if (access.signsIn()) {
      useToken(access.token());
    }
    return channelToLeader();
  }

  /** After the leader has refused the token. Returns whether there is another to try. */
  public boolean replaceRefusedToken() {
    boolean hasAnother = access.tokens().replaceRefused(leaderAddress());
    if (hasAnother) {
      useToken(access.token());
    }
    return hasAnother;
  }

  private synchronized Endpoint leaderAddress() {
    return presumedLeader.address;
  }

  private synchronized Channel channelToLeader() {
    if (!watching && links.size() > 1) {
      watching = true;
      links.forEach(Link::watchSoon);
    }
    return links.size() == 1 ? presumedLeader.connected() : presumedLeader.counted();
  }

  /** Runs on a network thread whenever a new term begins, so that a retry need not wait. */
  public synchronized void onNewTerm(Runnable listener) {
    termListeners.add(listener);
  }

  /** Whose certificates the cluster's nodes show. */
  public Trust trust() {
    return access.trust();
  }

  /** For the calls that begin from now on. */
  public synchronized void useToken(Token renewed) {
    token = renewed;
  }

  /** After a failure. The guess stands for as long as that one says that it leads. */
  public synchronized void tryNext() {
    if (!presumedLeader.leads) {
      presumedLeader = links.get((links.indexOf(presumedLeader) + 1) % links.size());
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    links.forEach(link -> link.channel.close());
  }

  @Override
  public String toString() {
    return links.stream().map(link -> link.address.toString()).collect(Collectors.joining(" or "));
  }

  private synchronized void heard(Link from, Standing standing) {
    from.leads = standing.getActive() && standing.getEpoch() >= highestEpoch;
    if (from.leads && !closed) {
      boolean isNewTerm = standing.getEpoch() > highestEpoch;
      highestEpoch = standing.getEpoch();
      presumedLeader = from;
      links.stream().filter(other -> !other.equals(from)).forEach(Link::abandon);
      if (isNewTerm) {
        termListeners.forEach(Runnable::run);
      }
    }
  }

  /** One ResourceManager. Its fields are guarded by the outer object. */
  private final class Link {
    private final Endpoint address;
    private RpcChannel channel;
    private boolean leads;
    private OpenCalls calls = new OpenCalls(this::called);

    Link(Endpoint address) {
      this.address = address;
      this.channel = access.channelTo(address);
    }

    Channel connected() {
      channel.connect();
      return channel.as(Objects.requireNonNull(token));
    }

    Channel counted() {
      return ClientInterceptors.intercept(connected(), calls);
    }

    void abandon() {
      leads = false;
      if (calls.any()) {
        channel.close();
        channel = access.channelTo(address);
        calls = new OpenCalls(this::called);
      }
    }

    void watchSoon() {
      NetworkThreads.threads().execute(this::watch);
    }

    /** The leader may have changed since the caller asked for it. */
    private void called() {
      synchronized (ResourceManagerConnections.this) {
        if (presumedLeader.leads && !presumedLeader.equals(this) && !closed) {
          abandon();
        }
      }
    }

    private void lost(long pauseMs) {
      heard(this, Standing.getDefaultInstance());
      var unused = NetworkThreads.threads().schedule(this::watch, pauseMs, TimeUnit.MILLISECONDS);
    }

    private void watch() {
      synchronized (ResourceManagerConnections.this) {
        if (!closed) {
          ElectionServiceGrpc.newStub(connected())
              .watchStanding(
                  WatchStandingRequest.getDefaultInstance(),
                  GrpcFutures.observer(
                      standing -> heard(this, standing),
                      failure -> lost(failure.isRetryable() ? REWATCH_MS : REFUSED_REWATCH_MS),
                      () -> lost(REWATCH_MS)));
        }
      }
    }
  }

  /** Knows whether any call on a channel has started and not yet ended. */
  private static final class OpenCalls implements ClientInterceptor {
    private final AtomicInteger count = new AtomicInteger();
    private final Runnable onStart;

    OpenCalls(Runnable onStart) {
      this.onStart = onStart;
    }

    boolean any() {
      return count.get() > 0;
    }

    @Override
    public <Q, A> ClientCall<Q, A> interceptCall(
        MethodDescriptor<Q, A> method, CallOptions options, Channel next) {
      return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
        @Override
        public void start(Listener<A> listener, Metadata headers) {
          count.incrementAndGet();
          super.start(counted(listener), headers);
          onStart.run();
        }
      };
    }

    private <A> ClientCall.Listener<A> counted(ClientCall.Listener<A> listener) {
      return new SimpleForwardingClientCallListener<>(listener) {
        @Override
        public void onClose(Status status, Metadata trailers) {
          count.decrementAndGet();
          super.onClose(status, trailers);
        }
      };
    }
  }
}
