package io.weft.rm.store;

import io.weft.common.loop.DaemonThreads;
import io.weft.common.rpc.Endpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Passes loopback connections on to a server, and can break one after a request has got through.
 */
final class LossyRelay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.named("relay"));
  private final AtomicBoolean cutDue = new AtomicBoolean();
  private final AtomicInteger cuts = new AtomicInteger();

  LossyRelay(Endpoint server) throws IOException {
    inBackground(
        () -> {
          while (true) {
            Socket near = listener.accept();
            Socket far = new Socket(server.host(), server.port());
            inBackground(() -> near.getInputStream().transferTo(far.getOutputStream()));
            inBackground(() -> relayAnswers(far, near));
          }
        });
  }

  Endpoint endpoint() {
    return new Endpoint(Endpoint.LOOPBACK, listener.getLocalPort());
  }

  void cutInsteadOfNextAnswer() {
    cutDue.set(true);
  }

  int cuts() {
    return cuts.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  private int relayAnswers(Socket far, Socket near) throws IOException {
    try (far;
        near) {
      byte[] buffer = new byte[8192];
      for (int count; (count = far.getInputStream().read(buffer)) > 0; ) {
        if (cutDue.getAndSet(false)) {
          return cuts.incrementAndGet();
        }
        near.getOutputStream().write(buffer, 0, count);
      }
      return 0;
    }
  }

  /** Each piece of work ends with its socket, which is no failure. */
  private void inBackground(Callable<?> work) {
    var unused = threads.submit(work);
  }
}
