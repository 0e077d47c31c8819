package io.weft.system.yarn;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.protobuf.ByteString;
import io.weft.common.ids.ApplicationId;
import io.weft.common.launch.YarnLaunch;
import io.weft.common.resources.Resources;
import io.weft.common.testing.TemporaryAccount;
import io.weft.proto.Submission;
import io.weft.sdk.client.WeftClient;
import io.weft.system.cluster.MultiUserCluster;
import io.weft.system.cluster.Patience;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.crypto.SecretKey;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.security.SecureShuffleUtils;
import org.apache.hadoop.mapreduce.security.token.JobTokenIdentifier;
import org.apache.hadoop.mapreduce.security.token.JobTokenSecretManager;
import org.apache.hadoop.security.token.Token;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hadoop's own ShuffleHandler, on a node where each user's containers have their own account. */
@Tag("slow")
class ShuffleHandlerTest {
  private static final String MAP = "attempt_1_0001_m_000000_0";
  private static final String ANNS_OUTPUT = "what only ann may read";
  private static final String BOBS_OUTPUT = "what only bob may read";

  private static TemporaryAccount ann;
  private static TemporaryAccount bob;
  private static MultiUserCluster cluster;
  private static Job anns;
  private static Job bobs;

  /** An application whose only container has written a map's output in {@code folder}. */
  private record Job(ApplicationId id, SecretKey secret, Path folder, int port) {
    String name() {
      return id.toString().replace("application", "job");
    }

    Path output() {
      return folder.resolve("output").resolve(MAP);
    }

    /** The whole reply, with its status line. */
    String fetch(String map, SecretKey key) throws IOException {
      String query = "/mapOutput?job=%s&reduce=0&map=%s".formatted(name(), map);
      try (Socket service = new Socket(InetAddress.getLoopbackAddress(), port)) {
        String request =
            "GET %s HTTP/1.1\r\nname: mapreduce\r\nversion: 1.0.0\r\nUrlHash: %s\r\n\r\n"
                .formatted(query, SecureShuffleUtils.hashFromString(port + query, key));
        service.getOutputStream().write(request.getBytes(UTF_8));
        return new String(service.getInputStream().readAllBytes(), ISO_8859_1);
      }
    }

    String fetch(String map) throws IOException {
      return fetch(map, secret);
    }
  }

  @BeforeAll
  static void startJobs() throws IOException {
    ann = TemporaryAccount.create();
    bob = TemporaryAccount.create();
    cluster =
        new MultiUserCluster(
            1,
            Map.of(
                "weft.bridge.enabled", "true",
                "weft.bridge.address", "127.0.0.1:0",
                "yarn.nodemanager.resource.memory-mb", "8192",
                "weft.nodemanager.aux-services.jvm-options", "-XX:TieredStopAtLevel=1"));
    anns = start(ann, ANNS_OUTPUT, "");
    bobs =
        start(
            bob,
            BOBS_OUTPUT,
            "ln -s %1$s ../folder; mkdir ../file; cp *.index ../file; ln -s %1$s/file.out ../file;"
                .formatted(anns.output()));
  }

  @AfterAll
  static void stop() throws Exception {
    try (AutoCloseable first = ann;
        AutoCloseable second = bob) {
      cluster.close();
    }
  }

  @Test
  void eachJobFetchesItsOwnOutput() throws IOException {
    assertThat(anns.fetch(MAP)).contains(ANNS_OUTPUT);
    assertThat(bobs.fetch(MAP)).contains(BOBS_OUTPUT);
  }

  @Test
  void nobodyGetsAnothersOutput() throws IOException {
    String upwards = "../../../../%s/appcache/%s/output/%s".formatted(ann.name(), anns.id(), MAP);
    String sideways = bobs.folder().resolve("output").relativize(anns.output()).toString();

    assertThat(anns.fetch(MAP, bobs.secret())).startsWith("HTTP/1.1 401");
    for (String map : List.of("folder", "file", upwards, sideways)) {
      assertThat(bobs.fetch(map)).as(map).startsWith("HTTP/1.1").doesNotContain(ANNS_OUTPUT);
    }
    assertThat(cluster.as(bob, "run", "cat", anns.output().resolve("file.out")).failed().stderr())
        .contains("Permission denied");
  }

  @Test
  void itServesWhileItsNodeRestartsAndComesBackAfterACrash() throws IOException {
    ProcessHandle service = service();

    cluster.stopNode(0);
    assertThat(anns.fetch(MAP)).contains(ANNS_OUTPUT);
    cluster.startNode().awaitOutput("mapreduce_shuffle is running");
    assertThat(service()).isEqualTo(service);

    service.destroyForcibly();
    Patience.await().until(() -> service.info().command().isEmpty());
    Patience.await()
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(() -> assertThat(anns.fetch(MAP)).contains(ANNS_OUTPUT));
  }

  private static ProcessHandle service() {
    List<ProcessHandle> found =
        ProcessHandle.allProcesses().filter(ShuffleHandlerTest::isService).toList();
    assertThat(found).hasSize(1);
    return found.get(0);
  }

  private static boolean isService(ProcessHandle process) {
    try {
      Path folder = Files.readSymbolicLink(Path.of("/proc/" + process.pid() + "/cwd"));
      return folder.startsWith(cluster.disk()) && folder.endsWith("mapreduce_shuffle");
    } catch (IOException gone) {
      return false;
    }
  }

  /** Leaves the output where a map task would, and then runs {@code more} in that folder. */
  private static Job start(TemporaryAccount user, String output, String more) throws IOException {
    Path index = cluster.data(user.name() + ".index");
    SpillRecord partitions = new SpillRecord(1);
    partitions.putIndex(new IndexRecord(0, output.length(), output.length()), 0);
    partitions.writeToFile(new org.apache.hadoop.fs.Path(index.toUri()), new JobConf());
    Path report = cluster.data(user.name() + ".report");
    String script =
        """
        mkdir -p $LOCAL_DIRS/output/%1$s; cd $LOCAL_DIRS/output/%1$s
        printf '%2$s' >file.out; cat %3$s >file.out.index; %4$s
        echo $LOCAL_DIRS $NM_AUX_SERVICE_mapreduce_shuffle >%5$s.new; mv %5$s.new %5$s; sleep 600
        """
            .formatted(MAP, output, index, more, report);

    try (WeftClient client = WeftClient.connect(cluster.accessOf(user))) {
      ApplicationId id = ApplicationId.from(client.newApplication().getId());
      Text job = new Text(id.toString().replace("application", "job"));
      var token = new Token<>(new JobTokenIdentifier(job), new JobTokenSecretManager());
      client.submit(
          Submission.newBuilder()
              .setId(id.toProto())
              .setMasterResources(Resources.of(128, 1).toProto())
              .setMaster(
                  YarnLaunch.of(List.of(script), Map.of())
                      .putServiceData(
                          YarnLaunch.SERVICE_PREFIX + "mapreduce_shuffle",
                          ByteString.copyFrom(WritableUtils.toByteArray(token))))
              .build());
      Patience.await()
          .untilAsserted(() -> assertThat(report).as("%s", client.explain(id)).exists());
      List<String> words = Splitter.on(' ').splitToList(Files.readString(report).strip());
      return new Job(
          id,
          JobTokenSecretManager.createSecretKey(token.getPassword()),
          Path.of(words.get(0)),
          ByteBuffer.wrap(Base64.getDecoder().decode(words.get(1))).getInt());
    }
  }
}
