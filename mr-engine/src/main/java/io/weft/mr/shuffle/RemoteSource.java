package io.weft.mr.shuffle;

import com.google.common.primitives.Ints;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.ListenerCheck;
import io.weft.common.tls.Trust;
import io.weft.mr.ids.TaskId;
import io.weft.mr.records.DataPathContext;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.runs.BlockReader;
import io.weft.mr.runs.Extent;
import io.weft.proto.mr.FetchReply;
import io.weft.proto.mr.FetchRequest;
import io.weft.proto.mr.RunSize;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Fetches map outputs from a node's shuffle service. Closing it ends any wait at once. */
final class RemoteSource implements OutputSource {
  /** What all of a reducer's requests have in common. */
  record Client(
      ApplicationId application,
      int partition,
      ShuffleSecret secret,
      Trust trust,
      Map<String, Long> nodesRevokedAtMs,
      int connectTimeoutMs,
      int readTimeoutMs) {

    static Client of(DataPathContext context, ShuffleSecret secret, Trust trust) {
      TaskId reducer = context.attempt().task();
      return new Client(
          reducer.application(),
          reducer.index(),
          secret,
          trust,
          new ConcurrentHashMap<>(),
          Ints.saturatedCast(context.get(EngineKeys.CONNECT_TIMEOUT).toMillis()),
          Ints.saturatedCast(context.get(EngineKeys.READ_TIMEOUT).toMillis()));
    }

    Trust trustIn(String host) {
      return trust.revokedAt(nodesRevokedAtMs.getOrDefault(host.toLowerCase(Locale.ROOT), 0L));
    }
  }

  /** Keeps sums of lengths from overflowing. */
  private static final long MAX_RUN_BYTES = 1L << 50;

  private final Client client;
  private final List<MapOutputLocation> outputs;

  /** A proxy that the job sets for its own traffic must not carry the shuffle. */
  private final Socket socket = new Socket(Proxy.NO_PROXY);

  private @Nullable DataInputStream replies;

  /** The outputs are all behind one service. */
  RemoteSource(Client client, List<MapOutputLocation> outputs) {
    this.client = client;
    this.outputs = outputs;
  }

  @Override
  public Segment next(MapOutputLocation output) throws IOException {
    if (replies == null) {
      replies = ask(output.shuffleService());
    }
    FetchReply reply = FetchReply.parseFrom(ShuffleFrames.read(replies));
    if (reply.hasRefused()) {
      throw new IOException("The fetch was refused, because " + reply.getRefused());
    }
    if (reply.hasLost()) {
      throw new LostException(reply.getLost());
    }
    List<Extent> runs = new ArrayList<>();
    for (RunSize run : reply.getRunsList()) {
      long length = run.getLengthBytes();
      if (length <= 0 || length >= MAX_RUN_BYTES || run.getLargestBlockBytes() < 0) {
        throw new IOException("The shuffle service announces a run of an impossible size");
      }
      runs.add(new Extent(0, length, run.getLargestBlockBytes(), run.getRecords()));
    }
    InputStream stream = replies;
    return new Segment(runs, Optional.empty(), run -> new BlockReader(stream, run, "What arrived"));
  }

  private DataInputStream ask(Endpoint service) throws IOException {
    FetchRequest.Builder request =
        FetchRequest.newBuilder()
            .setApplication(client.application().toProto())
            .setPartition(client.partition());
    outputs.forEach(output -> request.addMapAttempts(output.attempt().toString()));
    Socket line = connect(service);
    line.getOutputStream().write(ShuffleFrames.encode(client.secret().sign(request.build())));
    return new DataInputStream(new BufferedInputStream(line.getInputStream()));
  }

  private Socket connect(Endpoint service) throws IOException {
    InetSocketAddress address = new InetSocketAddress(service.dialledHost(), service.port());
    socket.setSoTimeout(client.readTimeoutMs());
    if (service.isLoopback()) {
      ListenerCheck.connect(socket, address, client.connectTimeoutMs(), client.trust());
      return socket;
    }
    socket.connect(address, client.connectTimeoutMs());
    // TLS is ended by closing the socket below it, which unlike its own closing cannot block.
    return client.trustIn(service.host()).secure(socket, service.host());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
