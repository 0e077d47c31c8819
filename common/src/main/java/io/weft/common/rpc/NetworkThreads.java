package io.weft.common.rpc;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.EventExecutor;
import io.weft.common.loop.DaemonThreads;
import java.util.concurrent.TimeUnit;

/** The network threads that a process shares. */
public final class NetworkThreads {
  private static final int MAX_THREADS = 4;

  static {
    // Netty would search for epoll's native library and for a network card's address, and load
    // classes that no archive can hold. Ours has its own property names.
    System.setProperty("io.netty.transport.noNative", "true");
    System.getProperties().putIfAbsent("io.netty.machineId", "00:00:00:00:00:00");
    System.getProperties().putIfAbsent("io.netty.jfr.enabled", "false");
  }

  private static final EventLoopGroup THREADS =
      new MultiThreadIoEventLoopGroup(
          Math.max(1, Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors() / 2)),
          DaemonThreads.named("network"),
          NioIoHandler.newFactory());

  /** The largest gRPC message that is accepted. */
  static final int MAX_MESSAGE_BYTES = 32 << 20;

  static {
    try {
      Runtime.getRuntime()
          .addShutdownHook(DaemonThreads.named("exit").newThread(NetworkThreads::prepareForExit));
    } catch (IllegalStateException alreadyExiting) {
      prepareForExit();
    }
  }

  private NetworkThreads() {}

  /**
   * A JVM that exits waits 300 ms for threads that are in native code, as these are when idle. From
   * now on they keep waking, and still serve whatever else runs at exit. Only {@code halt} needs
   * this to be called.
   */
  public static void prepareForExit() {
    for (EventExecutor thread : THREADS) {
      var unused = thread.scheduleWithFixedDelay(() -> {}, 0, 2, TimeUnit.MILLISECONDS);
    }
  }

  public static EventLoopGroup threads() {
    return THREADS;
  }
}
