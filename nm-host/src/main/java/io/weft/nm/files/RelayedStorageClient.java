package io.weft.nm.files;

import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import io.grpc.Channel;
import io.grpc.StatusRuntimeException;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.NodeServiceGrpc;
import io.weft.proto.ReadUserFilesRequest;
import io.weft.proto.ReadUserFilesRequest.Kind;
import io.weft.proto.ReadUserFilesResponse;
import io.weft.proto.UserPath;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;

/**
 * A secured cluster folder, through the ResourceManager. That lets a node read and delete logs and
 * history with no token of their owner's, and write nothing.
 */
public record RelayedStorageClient(ClusterDirectory cluster, Supplier<Channel> leader)
    implements StorageClient {
  private static final long DEADLINE_SECONDS = 30;
  private static final int FIRST_PIECE_BYTES = 64 << 10;
  private static final int LARGEST_PIECE_BYTES = 1 << 20;

  @Override
  public Entry describe(URI uri) throws IOException {
    return entry(uri, read(uri, request(Kind.DESCRIBE)).getEntries(0));
  }

  @Override
  public Space space(URI folder) throws IOException {
    ReadUserFilesResponse response = read(folder, request(Kind.SPACE));
    return new Space(response.getTotalBytes(), response.getFreeBytes());
  }

  @Override
  public Map<String, String> owners(URI folder) throws IOException {
    return read(folder, request(Kind.LIST)).getEntriesList().stream()
        .collect(Collectors.toMap(child -> child.getName(), child -> child.getOwner()));
  }

  @Override
  public List<Entry> list(URI folder) throws IOException {
    try {
      return read(folder, request(Kind.LIST)).getEntriesList().stream()
          .map(child -> entry(new Path(new Path(folder), child.getName()).toUri(), child))
          .toList();
    } catch (NoSuchFileException absent) {
      return List.of();
    }
  }

  @Override
  public InputStream open(URI file, long position) throws IOException {
    return new Pieces(file, position);
  }

  @Override
  public void claimFolder(URI folder) throws IOException {
    throw cannotWrite(folder);
  }

  @Override
  public void write(URI file, Content content) throws IOException {
    throw cannotWrite(file);
  }

  @Override
  public void deleteTree(URI folder) throws IOException {
    UserPath path = pathOf(folder);
    call(stub -> stub.deleteUserFiles(path));
  }

  private static IOException cannotWrite(URI uri) {
    return new IOException("it takes a delegation token to write " + uri);
  }

  private static ReadUserFilesRequest.Builder request(Kind kind) {
    return ReadUserFilesRequest.newBuilder().setKind(kind);
  }

  private static Entry entry(URI uri, ReadUserFilesResponse.Entry found) {
    return new Entry(
        uri, found.getName(), found.getFolder(), found.getModifiedAtMs(), found.getSizeBytes());
  }

  private ReadUserFilesResponse read(URI uri, ReadUserFilesRequest.Builder request)
      throws IOException {
    request.setPath(pathOf(uri));
    ReadUserFilesResponse response = call(stub -> stub.readUserFiles(request.build()));
    if (response.getAbsent()) {
      throw new NoSuchFileException(uri.toString());
    }
    return response;
  }

  private UserPath pathOf(URI uri) throws IOException {
    String users = cluster.users().toUri().getPath() + "/";
    String path = uri.getPath() + "/";
    if (!path.startsWith(users)) {
      throw new IOException(uri + " is not in " + cluster.users());
    }
    return UserPath.newBuilder()
        .addAllNames(Splitter.on('/').omitEmptyStrings().split(path.substring(users.length())))
        .build();
  }

  @CanIgnoreReturnValue
  private <T> T call(Function<NodeServiceGrpc.NodeServiceBlockingStub, T> call) throws IOException {
    try {
      return call.apply(
          NodeServiceGrpc.newBlockingStub(leader.get())
              .withDeadlineAfter(DEADLINE_SECONDS, TimeUnit.SECONDS));
    } catch (StatusRuntimeException e) {
      throw new IOException(RpcErrors.fromWire(e).getMessage(), e);
    }
  }

  /** The first piece is small, since most readers want only an archive's listing. */
  private final class Pieces extends InputStream {
    private final URI file;
    private long position;
    private InputStream piece = InputStream.nullInputStream();
    private boolean isLastPiece;

    Pieces(URI file, long position) throws IOException {
      this.file = file;
      this.position = position;
      fetch(FIRST_PIECE_BYTES);
    }

    @Override
    public int read() throws IOException {
      return currentPiece().read();
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return length == 0 ? 0 : currentPiece().read(bytes, offset, length);
    }

    private InputStream currentPiece() throws IOException {
      if (piece.available() == 0 && !isLastPiece) {
        fetch(LARGEST_PIECE_BYTES);
      }
      return piece;
    }

    private void fetch(int length) throws IOException {
      ByteString data =
          RelayedStorageClient.this
              .read(file, request(Kind.READ).setPosition(position).setLength(length))
              .getData();
      position += data.size();
      piece = data.newInput();
      isLastPiece = data.size() < length;
    }
  }
}
