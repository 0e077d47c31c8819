package io.weft.mr.shuffle;

import static io.weft.mr.shuffle.TestJob.pair;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.weft.common.ids.Endpoint;
import io.weft.common.rpc.Binding;
import io.weft.common.tls.CertificateAuthority;
import io.weft.common.tls.CertificateAuthority.Holder;
import io.weft.common.tls.ServerIdentity;
import io.weft.common.tls.Trust;
import io.weft.mr.records.EngineKeys;
import io.weft.mr.shuffle.TestJob.Pair;
import io.weft.proto.mr.FetchFailure;
import io.weft.proto.mr.MapOutputs;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Fetches from a node that is not on loopback. */
class EncryptedShuffleTest {
  /** Reaches this machine, but does not read as a loopback address, so it is given TLS. */
  private static final Endpoint ELSEWHERE = new Endpoint("127.0.0.01", 0);

  private final ServerIdentity identity = ServerIdentity.throwAway();
  private TestJob job;

  @BeforeEach
  void createJob() throws IOException {
    job = new TestJob();
    job.far.service().close();
    job.far.startService(
        Map.of(), Binding.of(ELSEWHERE, Optional.of(Endpoint.LOOPBACK), () -> identity));
  }

  @AfterEach
  void closeJob() throws IOException {
    job.close();
  }

  @Test
  void outputsOfSeveralRunsArriveWholeAndLeaveNoFileOpen() throws Exception {
    job.trust = Trust.pinned(identity.fingerprint());
    job.heapBytes = 1 << 20;
    List<Pair> records =
        IntStream.range(100, 300).mapToObj(i -> pair("k" + i, ("v" + i).repeat(2500))).toList();
    MapOutputLocation large = job.runMap(0, job.far, records);
    MapOutputLocation empty = job.runMap(1, job.far, List.of());
    assertThat(job.far.runsIn(large)).isGreaterThan(1);

    assertThat(job.reduce(0, List.of(large, empty))).isEqualTo(records);
    await().until(() -> job.far.openFiles() == 0);
  }

  @Test
  void aCertificateFromBeforeItsNodeWasRevokedIsRefused() throws Exception {
    CertificateAuthority authority = CertificateAuthority.create("ours");
    Instant later = Instant.now().plusSeconds(3600);
    ServerIdentity node =
        authority.issue(Holder.NODE, List.of(ELSEWHERE.host(), Endpoint.LOOPBACK), later);
    job.far.service().close();
    job.far.startService(
        Map.of(), Binding.of(ELSEWHERE, Optional.of(Endpoint.LOOPBACK), () -> node));
    job.trust = authority.trust();
    List<Pair> records = List.of(pair("a", "1"));
    MapOutputLocation output = job.runMap(0, job.far, records);
    assertThat(job.reduce(0, List.of(output))).isEqualTo(records);
    job.configuration.setInt(EngineKeys.RETRY_INTERVAL.name(), 5);
    job.configuration.setInt(EngineKeys.RETRY_TIMEOUT.name(), 5);
    CompletableFuture<FetchFailure> failure = new CompletableFuture<>();

    try (ReduceInput input = job.reducer(0, 1, job.secret, failure::complete)) {
      input.available(output);
      input.update(
          MapOutputs.newBuilder()
              .putNodesRevokedAtMs(ELSEWHERE.host(), later.toEpochMilli())
              .build());
      var unused = job.inBackground(input);

      assertThat(failure.get().getReason()).contains("was revoked at");
    }
  }

  @Test
  void aNodeWithAnotherCertificateIsNamedToTheMaster() throws Exception {
    job.trust = CertificateAuthority.create("ours").trust();
    job.configuration.setInt(EngineKeys.RETRY_INTERVAL.name(), 5);
    job.configuration.setInt(EngineKeys.RETRY_TIMEOUT.name(), 5);
    CompletableFuture<FetchFailure> failure = new CompletableFuture<>();

    try (ReduceInput input = job.reducer(0, 1, job.secret, failure::complete)) {
      input.available(job.runMap(0, job.far, List.of(pair("a", "1"))));
      var unused = job.inBackground(input);

      assertThat(failure.get().getReason()).contains("The certificate of 127.0.0.01 was issued by");
    }
  }
}
