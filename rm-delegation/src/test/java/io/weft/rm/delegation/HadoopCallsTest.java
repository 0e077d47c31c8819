package io.weft.rm.delegation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.delegation.DelegationTokens;
import io.weft.common.ids.ApplicationId;
import io.weft.common.logging.DaemonLog;
import io.weft.proto.DelegationToken;
import io.weft.proto.ReadUserFilesRequest;
import io.weft.proto.ReadUserFilesResponse;
import io.weft.proto.StoredToken;
import io.weft.proto.UserPath;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.crypto.key.kms.KMSDelegationToken;
import org.apache.hadoop.crypto.key.kms.KMSDelegationToken.KMSDelegationTokenIdentifier;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.token.Token;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Through Hadoop's own clients, with a local cluster folder and a KMS that fails every call. */
class HadoopCallsTest {
  private static final String APPLICATION = "application_1700000000000_0001";

  private final ExecutorService threads = Executors.newFixedThreadPool(2);
  @TempDir private Path folder;
  private DelegationServices delegation;
  private HttpServer kms;

  @BeforeEach
  void start() throws IOException {
    Settings settings = Settings.of(Map.of(DelegationKeys.THREADS.name(), "2"));
    delegation = DelegationServices.of(settings, folder.toUri(), (purpose, size) -> threads);
    kms = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    kms.start();
  }

  @AfterEach
  void stop() {
    kms.stop(0);
    threads.shutdownNow();
  }

  @Test
  void aFailedRenewalShowsItsTokenNeitherToTheClientNorInTheLog() throws IOException {
    DelegationToken token = kmsToken("rm");
    String encoded = DelegationTokens.toHadoop(token).encodeToUrlString();

    try (DaemonLog log = DaemonLog.open(new WeftHome(folder), "resourcemanager", Settings.NONE)) {
      assertThatThrownBy(() -> admit(token))
          .hasMessageContainingAll("cannot renew the application's kms-dt", "token=(redacted)")
          .hasMessageNotContaining(encoded);
    }

    assertThat(folder.resolve("daemon-logs/resourcemanager.log"))
        .content()
        .contains("token=(redacted)")
        .doesNotContain(encoded);
  }

  @Test
  void aServiceThatHangsHoldsUpNoOther() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
      DelegationToken stuck = kmsToken("rm", silent.getLocalPort());
      var renewals =
          Stream.generate(() -> delegation.services().renew(stuck, Map.of())).limit(3).toList();

      assertThatThrownBy(() -> admit(kmsToken("rm"))).hasMessageContaining("token=(redacted)");

      assertThat(renewals).noneMatch(Future::isDone);
    }
  }

  @Test
  void aTokenWithNoRenewerIsPassedOnUnchecked() {
    assertThat(admit(kmsToken(""))).singleElement().matches(stored -> !stored.getManaged());
  }

  @Test
  void aNodeReadsLogsButNoStagedFile() throws IOException {
    write("ada/logs/" + APPLICATION + "/node.logs");
    write("ada/staging/" + APPLICATION + "/job.xml");

    assertThat(read("ada/logs/" + APPLICATION + "/node.logs").getData().toStringUtf8())
        .isEqualTo("text");
    assertThat(read("ada/staging/" + APPLICATION + "/job.xml").getAbsent()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ada", "ada/other/file", "ada/logs/../other/file", "../logs", "ada/logs/"})
  void aNodeReachesNothingElse(String path) {
    assertThatThrownBy(() -> read(path)).hasMessageContaining("is not in a user's logs");
  }

  @Test
  void aNodeDeletesTheHistoryOfAnApplicationOnlyOnceItHasEnded() throws IOException {
    String history = "ada/history/" + APPLICATION.replace("application", "job");
    Path file = write(history + "/job.xml");
    UserFileRelay relay = delegation.files();

    assertThatThrownBy(() -> relay.delete(pathOf("ada/history"), id -> false).join())
        .hasMessageContaining("Only an application's folder");
    relay.delete(pathOf(history), ApplicationId.parse(APPLICATION)::equals).join();
    assertThat(file).exists();
    relay.delete(pathOf(history), id -> false).join();
    assertThat(file.getParent()).doesNotExist();
  }

  @Test
  void aNodeDeletesTheExpiredLogsOfAnApplicationThatRunsButNoSingleFileOfItsHistory()
      throws IOException {
    String archive = "ada/logs/" + APPLICATION + "/node.rolled.logs";
    Path file = write(archive);
    UserPath journal = pathOf("ada/history/" + APPLICATION + "/master-1.journal");

    delegation.files().delete(pathOf(archive), id -> true).join();

    assertThat(file).doesNotExist();
    assertThatThrownBy(() -> delegation.files().delete(journal, id -> false).join())
        .hasMessageContaining("Only an application's folder");
  }

  private List<StoredToken> admit(DelegationToken token) {
    return delegation.services().admit("ada", List.of(token), Map.of()).join();
  }

  private DelegationToken kmsToken(String renewer) {
    return kmsToken(renewer, kms.getAddress().getPort());
  }

  private static DelegationToken kmsToken(String renewer, int port) {
    KMSDelegationTokenIdentifier identifier = new KMSDelegationTokenIdentifier();
    identifier.setOwner(new Text("ada"));
    identifier.setRenewer(new Text(renewer));
    Text service = new Text("kms://http@127.0.0.1:" + port + "/kms");
    return DelegationTokens.fromHadoop(
        service,
        new Token<>(identifier.getBytes(), new byte[20], KMSDelegationToken.TOKEN_KIND, service));
  }

  private Path write(String path) throws IOException {
    Path file = folder.resolve("users").resolve(path);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, "text");
  }

  private ReadUserFilesResponse read(String path) {
    ReadUserFilesRequest.Builder request =
        ReadUserFilesRequest.newBuilder().setKind(ReadUserFilesRequest.Kind.READ).setLength(100);
    return delegation.files().read(request.setPath(pathOf(path)).build()).join();
  }

  private static UserPath pathOf(String path) {
    return UserPath.newBuilder().addAllNames(List.of(path.split("/", -1))).build();
  }
}
