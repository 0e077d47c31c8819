package io.weft.mr.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.weft.common.ids.Endpoint;
import io.weft.common.testing.Damage;
import io.weft.common.testing.Fuzzer;
import io.weft.common.tls.Trust;
import io.weft.mr.runs.Extent;
import io.weft.proto.mr.FetchReply;
import io.weft.proto.mr.FetchRequest;
import io.weft.proto.mr.SignedFetch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShuffleFuzzTest {
  @Test
  void nothingOnEitherSideOfAFetchHarmsTheOther(@TempDir Path folder) throws Exception {
    Fuzzer.survives(Fetches.class, 1500, folder);
  }

  /** Damages a real request, a real reply, or the file that the service reads. */
  static final class Fetches implements Fuzzer.Target {
    private final TestJob job = new TestJob();
    private final ServerSocket impostor = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final MapOutputLocation output;
    private final byte[] file;
    private final FetchRequest request;
    private final FetchReply reply;
    private final byte[] run;

    Fetches() throws Exception {
      output = job.runMap(0, job.far, List.of(TestJob.pair("a", "1"), TestJob.pair("b", "2")));
      file = Files.readAllBytes(job.far.fileOf(output));
      request =
          FetchRequest.newBuilder()
              .setApplication(TestJob.APPLICATION.toProto())
              .addMapAttempts(output.attempt().toString())
              .build();
      DataInputStream answer = exchange(ShuffleFrames.encode(job.secret.sign(request)));
      reply = FetchReply.parseFrom(ShuffleFrames.read(answer));
      run = answer.readAllBytes();
    }

    @Override
    public boolean accepts(Damage damage) throws IOException {
      if (damage.oneIn(3)) {
        return readsReply(damage);
      }
      return damage.oneIn(2) ? servesRequest(damage) : servesFile(damage);
    }

    private boolean servesRequest(Damage damage) throws IOException {
      SignedFetch honest = job.secret.sign(request);
      boolean signed = damage.oneIn(2);
      byte[] frame =
          signed
              ? ShuffleFrames.encode(job.secret.sign(damage.message(request)))
              : damage.bytes(ShuffleFrames.encode(honest));
      boolean served = exchangeGivesRun(frame);
      if (served && !signed) {
        assertThat(frame).containsSequence(honest.getSignature().toByteArray());
        assertThat(frame).containsSequence(honest.getRequest().toByteArray());
      }
      assertThat(exchangeGivesRun(ShuffleFrames.encode(honest)))
          .as("the service still serves")
          .isTrue();
      return served;
    }

    private boolean servesFile(Damage damage) throws IOException {
      Files.write(job.far.fileOf(output), damage.bytes(file));
      try {
        return fetches(output);
      } finally {
        Files.write(job.far.fileOf(output), file);
      }
    }

    private boolean readsReply(Damage damage) throws IOException {
      byte[] bytes =
          damage.oneIn(2)
              ? damage.bytes(Bytes.concat(ShuffleFrames.encode(reply), run))
              : Bytes.concat(ShuffleFrames.encode(damage.message(reply)), damage.bytes(run));
      var unused = CompletableFuture.runAsync(() -> answerWith(bytes));
      Endpoint address = new Endpoint(Endpoint.LOOPBACK, impostor.getLocalPort());
      return fetches(new MapOutputLocation(output.attempt(), job.far.nodeId(), address));
    }

    /** As a reducer does. Whatever it is given as good must be the run that the map wrote. */
    private boolean fetches(MapOutputLocation location) {
      RemoteSource.Client client =
          new RemoteSource.Client(TestJob.APPLICATION, 0, job.secret, Trust.NONE, Map.of(), 0, 0);
      try (RemoteSource source = new RemoteSource(client, List.of(location))) {
        OutputSource.Segment segment = source.next(location);
        assertThat(segment.length()).isNotNegative();
        for (Extent extent : segment.runs()) {
          ByteArrayOutputStream copy = new ByteArrayOutputStream();
          segment.opener().open(extent).copyTo(copy, () -> {});
          assertThat(copy.toByteArray()).isEqualTo(run);
        }
        return true;
      } catch (IOException refusal) {
        return false;
      }
    }

    private void answerWith(byte[] bytes) {
      try (Socket reducer = impostor.accept()) {
        ShuffleFrames.read(new DataInputStream(reducer.getInputStream()));
        reducer.getOutputStream().write(bytes);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private boolean exchangeGivesRun(byte[] frame) throws IOException {
      return Bytes.indexOf(exchange(frame).readAllBytes(), run) >= 0;
    }

    private DataInputStream exchange(byte[] frame) throws IOException {
      ByteArrayOutputStream answer = new ByteArrayOutputStream();
      try (Socket service =
          new Socket(InetAddress.getLoopbackAddress(), job.far.endpoint().port())) {
        service.getOutputStream().write(frame);
        // The service would wait for the rest of a frame that is cut short.
        if (frame.length < ShuffleFrames.LENGTH_BYTES
            || ByteBuffer.wrap(frame).getInt() > frame.length - ShuffleFrames.LENGTH_BYTES) {
          service.shutdownOutput();
        }
        service.getInputStream().transferTo(answer);
      } catch (SocketException hungUp) {
        // What came before stands.
      }
      return new DataInputStream(new ByteArrayInputStream(answer.toByteArray()));
    }
  }
}
