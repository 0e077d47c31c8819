package io.weft.rm.web.files;

import com.google.protobuf.ByteString;
import io.grpc.StatusRuntimeException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.RpcChannel;
import io.weft.common.rpc.RpcErrors;
import io.weft.common.security.Token;
import io.weft.common.tls.Trust;
import io.weft.common.web.HistoryFiles;
import io.weft.proto.HistoryFolder;
import io.weft.proto.HistoryServiceGrpc;
import io.weft.proto.HistoryServiceGrpc.HistoryServiceBlockingStub;
import io.weft.proto.LogLocations;
import io.weft.proto.ReadHistoryRequest;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** An application's history folder, through one node, for the time of one page. */
public final class RemoteHistory implements HistoryFiles, AutoCloseable {
  private static final long TIMEOUT_SECONDS = 60;

  private final HistoryFolder folder;
  private final RpcChannel channel;
  private final HistoryServiceBlockingStub node;

  RemoteHistory(ApplicationId id, String prefix, LogLocations.Location location, Trust trust) {
    this.folder = HistoryFolder.newBuilder().setApplication(id.toProto()).setPrefix(prefix).build();
    Token token = new Token(location.getToken());
    this.channel = RpcChannel.toNode(NodeId.from(location.getNode()), token, trust);
    this.node =
        HistoryServiceGrpc.newBlockingStub(channel.as(token))
            .withDeadlineAfter(TIMEOUT_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  public List<String> names() throws IOException {
    try {
      return node.listHistory(folder).getNamesList();
    } catch (StatusRuntimeException e) {
      throw failure(e);
    }
  }

  @Override
  public InputStream open(String name) {
    return new RemoteFile(name);
  }

  @Override
  public void close() {
    channel.close();
  }

  private IOException failure(StatusRuntimeException cause) {
    return new IOException(
        "Node " + channel.peer() + ": " + RpcErrors.fromWire(cause).getMessage(), cause);
  }

  /** Asks for each piece of a file once the last is used up. */
  private final class RemoteFile extends InputStream {
    private final String name;
    private InputStream piece = InputStream.nullInputStream();
    private long nextOffset;

    RemoteFile(String name) {
      this.name = name;
    }

    @Override
    public int read() throws IOException {
      return current().read();
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      return current().read(buffer, offset, length);
    }

    /** Fetches none of the bytes. As with a file, it may go past the end. */
    @Override
    public long skip(long bytes) throws IOException {
      long inPiece = piece.skip(Math.max(0, bytes));
      nextOffset += Math.max(0, bytes) - inPiece;
      return Math.max(0, bytes);
    }

    private InputStream current() throws IOException {
      if (piece.available() == 0) {
        ReadHistoryRequest request =
            ReadHistoryRequest.newBuilder()
                .setFolder(folder)
                .setName(name)
                .setOffset(nextOffset)
                .build();
        try {
          ByteString data = node.readHistory(request).getData();
          nextOffset += data.size();
          piece = data.newInput();
        } catch (StatusRuntimeException e) {
          throw failure(e);
        }
      }
      return piece;
    }
  }
}
