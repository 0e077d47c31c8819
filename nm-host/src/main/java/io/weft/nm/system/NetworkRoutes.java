package io.weft.nm.system;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.Optional;

/** This machine's routes, as the kernel chooses them. */
public final class NetworkRoutes {
  private static final int ANY_PORT = 9;

  private NetworkRoutes() {}

  /** The name of the interface whose address that host would see. Blocks to resolve the host. */
  public static Optional<String> interfaceTowards(String host) {
    try (DatagramSocket socket = new DatagramSocket()) {
      // This chooses a route, and sends nothing.
      socket.connect(new InetSocketAddress(host, ANY_PORT));
      return Optional.ofNullable(NetworkInterface.getByInetAddress(socket.getLocalAddress()))
          .map(NetworkInterface::getName);
    } catch (IOException unreachable) {
      return Optional.empty();
    }
  }
}
