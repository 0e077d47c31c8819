package io.weft.mr.shuffle;

import static io.weft.mr.shuffle.TestJob.pair;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.ids.Endpoint;
import io.weft.common.testing.OtherAccountsListener;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.records.SortedRecords;
import io.weft.mr.runs.DamagedDataException;
import io.weft.mr.runs.ScratchException;
import io.weft.mr.shuffle.TestJob.Pair;
import io.weft.proto.mr.FetchFailure;
import io.weft.proto.mr.FetchReply;
import io.weft.proto.mr.FetchRequest;
import io.weft.proto.mr.SignedFetch;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A reducer's input when files, nodes or requests are not as they should be. */
class ShuffleFaultTest {
  private static final List<Pair> RECORDS = List.of(pair("a", "1"), pair("b", "2"));

  private final BlockingQueue<FetchFailure> failures = new LinkedBlockingQueue<>();
  private TestJob job;

  @BeforeEach
  void createJob() throws IOException {
    job = new TestJob();
    job.configuration.setInt(EngineKeys.RETRY_INTERVAL.name(), 5);
  }

  @AfterEach
  void closeJob() throws IOException {
    job.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void damageToAnyByteIsReportedAndTheMapsNextAttemptIsUsed(boolean isLocal) throws Exception {
    TestNode node = isLocal ? job.near : job.far;
    MapOutputLocation output = job.runMap(0, node, RECORDS);
    byte[] intact = Files.readAllBytes(node.fileOf(output));

    for (int i = 0; i < intact.length; i++) {
      byte[] flipped = intact.clone();
      flipped[i] ^= 0x10;
      for (byte[] damaged : List.of(flipped, Arrays.copyOf(intact, i))) {
        Files.write(node.fileOf(output), damaged);
        assertThat(failureOnTheWayTo(RECORDS, output).getUnreachable()).isFalse();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void damageDeepInALargeOutputIsFoundBeforeTheReducerStarts(boolean isLocal) throws Exception {
    job.heapBytes = 1 << 20;
    TestNode node = isLocal ? job.near : job.far;
    List<Pair> records = List.of(pair("a", "x".repeat(200_000)), pair("b", "y".repeat(200_000)));
    MapOutputLocation output = job.runMap(0, node, records);
    flipByte(node.fileOf(output), 300_000);

    assertThat(failureOnTheWayTo(records, output).getReason()).contains("fails its checksum");
  }

  @Test
  void damageAfterTheShuffleStopsTheReducer() throws Exception {
    job.heapBytes = 1 << 20;
    MapOutputLocation output = job.runMap(0, job.near, List.of(pair("a", "x".repeat(200_000))));
    try (ReduceInput input = job.reducer(0, List.of(output))) {
      SortedRecords records = input.awaitRecords();
      flipByte(job.near.fileOf(output), 1000);

      assertThatThrownBy(records::next).isInstanceOf(DamagedDataException.class);
    }
  }

  @Test
  void aNewerFormatIsRefusedByName() throws Exception {
    MapOutputLocation output = job.runMap(0, job.far, RECORDS);
    byte[] content = Files.readAllBytes(job.far.fileOf(output));
    content[content.length - 5] = 99;
    Files.write(job.far.fileOf(output), content);

    assertThat(failureOnTheWayTo(RECORDS, output).getReason()).contains("is in version 99");
  }

  @Test
  void aMissingOutputDoesNotHoldUpItsNodesOthers() throws Exception {
    MapOutputLocation missing = job.runMap(0, job.far, RECORDS);
    Files.delete(job.far.fileOf(missing));
    try (ReduceInput input = job.reducer(0, 2, job.secret, failures::add)) {
      input.available(missing);
      input.available(job.runMap(1, job.far, RECORDS));
      FutureTask<List<Pair>> reduced = job.inBackground(input);

      assertThat(failures.take().getReason()).contains(missing.attempt().toString(), "is gone");
      input.skipped(0);

      assertThat(reduced.get()).isEqualTo(RECORDS);
      assertThat(job.counted(TaskCounter.FAILED_SHUFFLE)).isEqualTo(1);
    }
  }

  @Test
  void aNodeThatRefusesConnectionsIsNamed() throws Exception {
    job.configuration.setInt(EngineKeys.RETRY_TIMEOUT.name(), 30);
    MapOutputLocation output = job.runMap(0, job.far, RECORDS);
    // Bound but not listening, so that the port is refused and no one else can take it.
    try (Socket deaf = new Socket()) {
      deaf.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      MapOutputLocation behindIt = behind(deaf.getLocalPort(), output);

      FetchFailure failure = failureOnTheWayTo(RECORDS, behindIt);

      assertThat(failure.getUnreachable()).isTrue();
      assertThat(failure.getReason()).contains(behindIt.shuffleService().toString(), "refused");
    }
  }

  @Test
  void anotherAccountOnANodesPortIsSentNothing() throws Exception {
    job.configuration.setInt(EngineKeys.RETRY_TIMEOUT.name(), 30);
    try (OtherAccountsListener other = new OtherAccountsListener()) {
      MapOutputLocation output = behind(other.port(), job.runMap(0, job.far, RECORDS));

      FetchFailure failure = failureOnTheWayTo(RECORDS, output);

      assertThat(failure.getReason()).contains("uid " + other.userId());
      assertThat(other.nextCallerSendsAnything()).isFalse();
    }
  }

  @Test
  void aNodeThatStallsIsNamed() throws Exception {
    job.configuration.setInt(EngineKeys.RETRY_TIMEOUT.name(), 30);
    job.configuration.setInt(EngineKeys.READ_TIMEOUT.name(), 50);
    try (ServerSocket silent = listen()) {
      MapOutputLocation output = behind(silent.getLocalPort(), job.runMap(0, job.far, RECORDS));

      FetchFailure failure = failureOnTheWayTo(RECORDS, output);

      assertThat(failure.getUnreachable()).isTrue();
      assertThat(failure.getReason()).contains(output.shuffleService().toString(), "timed out");
    }
  }

  @Test
  void aStalledFetchIsDroppedOnceItsMapHasRunAgain() throws Exception {
    job.configuration.setInt(EngineKeys.READ_TIMEOUT.name(), Integer.MAX_VALUE);
    job.configuration.setInt(EngineKeys.PARALLEL_FETCHES.name(), 1);
    try (ServerSocket silent = listen();
        ReduceInput input = job.reducer(0, 1, job.secret, failures::add)) {
      input.available(behind(silent.getLocalPort(), job.runMap(0, job.far, RECORDS)));
      FutureTask<List<Pair>> reduced = job.inBackground(input);
      try (Socket stalled = silent.accept()) {
        input.available(job.runMap(0, job.far, RECORDS));

        assertThat(reduced.get()).isEqualTo(RECORDS);
        assertThat(failures).isEmpty();
      }
    }
  }

  @Test
  void aTransferThatBreaksOffIsTriedAgainWithoutComplaint() throws Exception {
    MapOutputLocation output = job.runMap(0, job.far, RECORDS);
    try (ServerSocket relay = listen();
        ReduceInput input = job.reducer(0, List.of(behind(relay.getLocalPort(), output)))) {
      FutureTask<List<Pair>> reduced = job.inBackground(input);
      for (int withheldBytes : new int[] {30, 10, 1, 0}) {
        try (Socket reducer = relay.accept();
            Socket service = connect(job.far)) {
          byte[] request = ShuffleFrames.read(new DataInputStream(reducer.getInputStream()));
          service.getOutputStream().write(ShuffleFrames.encode(SignedFetch.parseFrom(request)));
          byte[] answer = service.getInputStream().readAllBytes();
          reducer.getOutputStream().write(answer, 0, answer.length - withheldBytes);
        }
      }

      assertThat(reduced.get()).isEqualTo(RECORDS);
    }
  }

  @Test
  void aReducersOwnDiskIsNotBlamedOnTheMap() throws Exception {
    job.heapBytes = 64 << 10;
    MapOutputLocation output = job.runMap(0, job.far, List.of(pair("a", "x".repeat(200_000))));
    Files.createFile(job.near.folder().resolve("shuffle"));

    assertThatThrownBy(() -> job.reduce(0, List.of(output)))
        .isInstanceOf(ScratchException.class)
        .hasMessageContaining(job.near.folder().toString());
  }

  @Test
  void servesOnlyRequestsThatTheJobHasSigned() throws Exception {
    String attempt = job.runMap(0, job.far, RECORDS).attempt().toString();

    assertThat(ask(job.secret, attempt).getRunsCount()).isEqualTo(1);
    assertThat(ask(ShuffleSecret.generate(), attempt).hasRefused()).isTrue();
    assertThat(ask(job.secret, "../shuffle/" + attempt).hasRefused()).isTrue();
    job.far.service().applicationFinished(TestJob.APPLICATION);
    assertThat(ask(job.secret, attempt).hasRefused()).isTrue();
  }

  @Test
  void hangsUpOnAnOversizedRequest() throws Exception {
    try (Socket socket = connect(job.far)) {
      socket.setSoTimeout(5000);
      new DataOutputStream(socket.getOutputStream()).writeInt(ShuffleFrames.MAX_BYTES + 1);

      assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }
  }

  /** Plays the ApplicationMaster, which runs the map again on hearing of the failure. */
  private FetchFailure failureOnTheWayTo(List<Pair> records, MapOutputLocation faulty)
      throws Exception {
    failures.clear();
    try (ReduceInput input = job.reducer(0, 1, job.secret, failures::add)) {
      input.available(faulty);
      FutureTask<List<Pair>> reduced = job.inBackground(input);
      FetchFailure failure = failures.take();
      assertThat(failure.getMap()).isEqualTo(faulty.attempt().toProto());
      input.obsolete(faulty.attempt());
      input.available(job.runMap(0, job.near, records));
      assertThat(reduced.get()).isEqualTo(records);
      return failure;
    }
  }

  private FetchReply ask(ShuffleSecret secret, String attempt) throws IOException {
    FetchRequest request =
        FetchRequest.newBuilder()
            .setApplication(TestJob.APPLICATION.toProto())
            .addMapAttempts(attempt)
            .build();
    try (Socket socket = connect(job.far)) {
      socket.getOutputStream().write(ShuffleFrames.encode(secret.sign(request)));
      return FetchReply.parseFrom(ShuffleFrames.read(new DataInputStream(socket.getInputStream())));
    }
  }

  private static MapOutputLocation behind(int port, MapOutputLocation output) {
    return new MapOutputLocation(
        output.attempt(), output.node(), new Endpoint(Endpoint.LOOPBACK, port));
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  }

  private static Socket connect(TestNode node) throws IOException {
    return new Socket(InetAddress.getLoopbackAddress(), node.endpoint().port());
  }

  private static void flipByte(Path file, int offset) throws IOException {
    byte[] content = Files.readAllBytes(file);
    content[offset] ^= 1;
    Files.write(file, content);
  }
}
