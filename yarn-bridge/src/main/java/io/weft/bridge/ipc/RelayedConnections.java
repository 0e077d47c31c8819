package io.weft.bridge.ipc;

import com.google.common.collect.ForwardingSet;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.Socket;
import java.util.Set;
import org.apache.hadoop.ipc.Server;

/**
 * Stands in for the set in which Hadoop's server puts each connection before it reads from it. Any
 * account on the machine can reach that server's loopback port, so a connection that did not come
 * through an {@link AuthenticatingRelay} is made to read as ended. Hadoop offers no hook for this.
 */
final class RelayedConnections extends ForwardingSet<Server.Connection> {
  private final Set<Server.Connection> connections;
  private final Field socket = field(Server.Connection.class, "socket");

  private RelayedConnections(Set<Server.Connection> connections)
      throws ReflectiveOperationException {
    this.connections = connections;
  }

  /** For before the server starts. */
  @SuppressWarnings("unchecked")
  static void requireOf(Server server) {
    try {
      Object manager = field(Server.class, "connectionManager").get(server);
      Field set = field(manager.getClass(), "connections");
      set.set(manager, new RelayedConnections((Set<Server.Connection>) set.get(manager)));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This is not the Hadoop that weft was built with", e);
    }
  }

  @Override
  public boolean add(Server.Connection connection) {
    try {
      Socket peer = (Socket) socket.get(connection);
      if (AuthenticatingRelay.peerBehind(peer.getInetAddress().getHostAddress(), peer.getPort())
          .isEmpty()) {
        peer.shutdownInput();
      }
    } catch (IOException alreadyBroken) {
      // The server finds that out as it reads.
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return connections.add(connection);
  }

  @Override
  protected Set<Server.Connection> delegate() {
    return connections;
  }

  private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
