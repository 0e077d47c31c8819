package io.weft.rm.store;

import io.weft.common.ids.Endpoint;
import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes loopback connections on to a server, and can lose answers or the whole line. */
public final class LossyRelay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads =
      Executors.newCachedThreadPool(DaemonThreads.named("relay"));
  private final AtomicBoolean cutDue = new AtomicBoolean();
  private final AtomicInteger cuts = new AtomicInteger();
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();
  private volatile boolean down;
  private volatile boolean holdingBack;

  public LossyRelay(Endpoint server) throws IOException {
    inBackground(
        () -> {
          while (true) {
            Socket near = listener.accept();
            open.add(near);
            if (down) {
              near.close();
              continue;
            }
            Socket far = new Socket(server.host(), server.port());
            near.setTcpNoDelay(true);
            far.setTcpNoDelay(true);
            inBackground(() -> near.getInputStream().transferTo(far.getOutputStream()));
            inBackground(() -> relayAnswers(far, near));
          }
        });
  }

  public Endpoint endpoint() {
    return new Endpoint(Endpoint.LOOPBACK, listener.getLocalPort());
  }

  void cutInsteadOfNextAnswer() {
    cutDue.set(true);
  }

  /** Requests still get through. */
  public void holdBackAnswers() {
    holdingBack = true;
  }

  /** Breaks every connection, and each new one. */
  public void goDown() throws IOException {
    down = true;
    for (Socket socket : open) {
      socket.close();
    }
  }

  public void comeUp() {
    holdingBack = false;
    down = false;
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
        near.getOutputStream().write(buffer, 0, holdingBack ? 0 : count);
      }
      return 0;
    }
  }

  /** Each piece of work ends with its socket, which is no failure. */
  private void inBackground(Callable<?> work) {
    var unused = threads.submit(work);
  }
}
