package io.weft.rm.delegation;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.cache.RemovalNotification;
import com.google.protobuf.ByteString;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.text.PlainText;
import io.weft.proto.DeleteUserFilesResponse;
import io.weft.proto.ReadUserFilesRequest;
import io.weft.proto.ReadUserFilesResponse;
import io.weft.proto.UserPath;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Reads and deletes logs and history in a secured cluster folder, for nodes that have no token of
 * their owner. It acts as that owner if it is a proxy user, and else by the ACLs that nodes have
 * set. No credential leaves the ResourceManager, so a node gets at nothing else of a user's.
 */
public final class UserFileRelay {
  private static final int MAX_READ_BYTES = 1 << 20;
  private static final Pattern NAME = Pattern.compile("(?!\\.\\.?$)[^/:]+");
  private static final ReadUserFilesResponse ABSENT =
      ReadUserFilesResponse.newBuilder().setAbsent(true).build();

  private final DelegationPolicy policy;
  private final UserGroupInformation self;
  private final Configuration site;
  private final ClusterDirectory cluster;
  private final TimedCalls calls;

  /** Hadoop keeps a client and a connection for each of these objects. */
  private final LoadingCache<String, UserGroupInformation> proxied;

  UserFileRelay(
      DelegationPolicy policy,
      UserGroupInformation self,
      Configuration site,
      ClusterDirectory cluster,
      TimedCalls calls) {
    this.policy = policy;
    this.self = self;
    this.site = site;
    this.cluster = cluster;
    this.calls = calls;
    this.proxied =
        CacheBuilder.newBuilder()
            .expireAfterAccess(Duration.ofMinutes(5))
            .removalListener(this::closeClients)
            .build(CacheLoader.from(user -> UserGroupInformation.createProxyUser(user, self)));
  }

  /** A staging folder seems to be empty, since its files may hold a job's secrets. */
  public CompletableFuture<ReadUserFilesResponse> read(ReadUserFilesRequest request) {
    List<String> names = request.getPath().getNamesList();
    Path path = resolve(names);
    if (isStaging(names)) {
      return CompletableFuture.completedFuture(ABSENT);
    }
    return calls.as(
        identityFor(names),
        ownerOf(names),
        () -> {
          try {
            return read(path.getFileSystem(site), path, request);
          } catch (FileNotFoundException e) {
            return ABSENT;
          } catch (AccessControlException e) {
            rethrowUnlessNeverShared(names, e);
            return ABSENT;
          }
        },
        why -> explain(path, why));
  }

  /**
   * Leaves the history and staging of an application that {@code isLive}, which is asked on this
   * thread. The logs that it has rolled expire while it runs.
   */
  public CompletableFuture<DeleteUserFilesResponse> delete(
      UserPath target, Predicate<ApplicationId> isLive) {
    List<String> names = target.getNamesList();
    Path path = resolve(names);
    boolean isLog = !names.isEmpty() && area(names).equals(cluster.logs(names.get(0)));
    if (names.size() != 3 && !(isLog && names.size() == 4)) {
      throw WeftException.invalidRequest(
          "Only an application's folder, or an archive of its logs, can be deleted.");
    }
    DeleteUserFilesResponse done = DeleteUserFilesResponse.getDefaultInstance();
    String application =
        names.get(2).replaceFirst("^" + ClusterDirectory.JOB_PREFIX, "application_");
    if (isLive.test(ApplicationId.parse(application)) && !isLog) {
      return CompletableFuture.completedFuture(done);
    }
    return calls.as(
        identityFor(names),
        ownerOf(names),
        () -> {
          try {
            path.getFileSystem(site).delete(path, true);
          } catch (AccessControlException e) {
            rethrowUnlessNeverShared(names, e);
          }
          return done;
        },
        why -> explain(path, why));
  }

  private static ReadUserFilesResponse read(
      FileSystem files, Path path, ReadUserFilesRequest request) throws IOException {
    ReadUserFilesResponse.Builder response = ReadUserFilesResponse.newBuilder();
    switch (request.getKind()) {
      case DESCRIBE -> response.addEntries(entry(files.getFileStatus(path)));
      case LIST -> {
        for (FileStatus child : files.listStatus(path)) {
          response.addEntries(entry(child));
        }
      }
      case READ -> {
        try (FSDataInputStream input = files.open(path)) {
          input.seek(request.getPosition());
          int length = Math.min(request.getLength(), MAX_READ_BYTES);
          response.setData(ByteString.copyFrom(input.readNBytes(length)));
        }
      }
      case SPACE -> {
        FsStatus status = files.getStatus(path);
        response.setTotalBytes(status.getCapacity()).setFreeBytes(status.getRemaining());
      }
      case UNRECOGNIZED -> throw new IOException("the request is from another version of weft");
    }
    return response.build();
  }

  private static ReadUserFilesResponse.Entry entry(FileStatus status) {
    return ReadUserFilesResponse.Entry.newBuilder()
        .setName(status.getPath().getName())
        .setFolder(status.isDirectory())
        .setModifiedAtMs(status.getModificationTime())
        .setSizeBytes(status.getLen())
        .setOwner(status.getOwner())
        .build();
  }

  /** The users' folder itself, or a path in one user's logs, history or staging. */
  private Path resolve(List<String> names) {
    Path path = cluster.users();
    if (names.isEmpty()) {
      return path;
    }
    if (names.size() < 2
        || !names.stream().allMatch(NAME.asMatchPredicate())
        || !List.of(
                cluster.logs(names.get(0)),
                cluster.history(names.get(0)),
                cluster.staging(names.get(0)))
            .contains(area(names))) {
      throw WeftException.invalidRequest(
          "'%s' is not in a user's logs, history or staging."
              .formatted(PlainText.oneLine(String.join("/", names))));
    }
    for (String name : names) {
      path = new Path(path, name);
    }
    return path;
  }

  private static String ownerOf(List<String> names) {
    return names.isEmpty() ? "" : names.get(0);
  }

  private Path area(List<String> names) {
    return new Path(cluster.home(names.get(0)), names.get(1));
  }

  private boolean isStaging(List<String> names) {
    return !names.isEmpty() && area(names).equals(cluster.staging(names.get(0)));
  }

  private UserGroupInformation identityFor(List<String> names) {
    return policy.isProxyUser() && !names.isEmpty() ? proxied.getUnchecked(names.get(0)) : self;
  }

  /** Nodes set the ACLs as they write, so what has none holds nothing of theirs. */
  private void rethrowUnlessNeverShared(List<String> names, AccessControlException refusal)
      throws AccessControlException {
    if (!policy.needsAcls() || names.isEmpty() || isStaging(names)) {
      throw refusal;
    }
  }

  private static String explain(Path path, String why) {
    return "the ResourceManager cannot reach %s (%s)"
        .formatted(PlainText.oneLine(path.toString()), why);
  }

  private void closeClients(RemovalNotification<String, UserGroupInformation> idle) {
    var unused =
        calls.as(
            self,
            "",
            () -> {
              FileSystem.closeAllForUGI(Objects.requireNonNull(idle.getValue()));
              return idle;
            },
            why -> why);
  }
}
