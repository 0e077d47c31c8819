package io.weft.common.rpc;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.weft.common.rpc.ListeningSockets.Listener;
import io.weft.common.tls.Trust;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Closes a connection on loopback, before anything is sent, unless a trusted account listens at the
 * other end. Any account can take the port of a daemon that has stopped.
 *
 * <p>The same socket must listen before and after connecting, or another could have taken the
 * connection in between. The connection's own row will not do: many kernels show it as root's until
 * it is accepted.
 */
public final class ListenerCheck extends ChannelDuplexHandler {
  public static final String KEY_NAME = "weft.loopback.trusted-accounts";

  /**
   * In an image, all other accounts have one id. There this names a file with the inodes of the
   * sockets on which trusted accounts listen.
   */
  public static final String LISTENERS_VARIABLE = "WEFT_TRUSTED_LISTENERS";

  /** Lower ids are those of root and of system accounts. */
  private static final long FIRST_ORDINARY_USER_ID = 1000;

  /**
   * The latest address at which nobody listened. To show that, the kernel walks its whole table,
   * which is too slow for every retry. So this one is tried first.
   */
  private static final AtomicReference<@Nullable SocketAddress> VACANT = new AtomicReference<>();

  private final List<String> trustedAccounts;
  private List<Listener> before = List.of();

  ListenerCheck(List<String> trustedAccounts) {
    this.trustedAccounts = trustedAccounts;
  }

  /** The same check for a blocking socket, which the caller closes if this fails. */
  public static void connect(Socket socket, InetSocketAddress remote, int timeoutMs, Trust trust)
      throws IOException {
    ListenerCheck check = new ListenerCheck(trust.accounts());
    check.before = ListeningSockets.listenersAt(remote);
    socket.connect(remote, timeoutMs);
    check.check(ListeningSockets.listenersAt(remote));
  }

  /** For a library that makes its own connections, just before it makes one. */
  public static void requireTrusted(InetSocketAddress remote, List<String> trustedAccounts)
      throws IOException {
    ListenerCheck check = new ListenerCheck(trustedAccounts);
    check.before = ListeningSockets.listenersAt(remote);
    if (check.before.isEmpty()) {
      throw new IOException("/proc/net shows no listener on port " + remote.getPort());
    }
    check.check(check.before);
  }

  @Override
  public void connect(
      ChannelHandlerContext context, SocketAddress remote, SocketAddress local, ChannelPromise done)
      throws IOException {
    SocketAddress vacant = VACANT.get();
    if (!remote.equals(vacant) || !isRefused(remote)) {
      before = ListeningSockets.listenersAt((InetSocketAddress) remote);
      if (before.isEmpty()) {
        VACANT.set(remote);
      } else if (remote.equals(vacant)) {
        VACANT.compareAndSet(vacant, null);
      }
    }
    var unused = context.connect(remote, local, done);
  }

  /** On loopback a refusal comes at once. Nothing is sent. */
  private static boolean isRefused(SocketAddress remote) throws IOException {
    try (SocketChannel probe = SocketChannel.open()) {
      probe.configureBlocking(false);
      probe.connect(remote);
      probe.finishConnect();
      return false;
    } catch (ConnectException refused) {
      return true;
    }
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    try {
      check(ListeningSockets.listenersAt((InetSocketAddress) context.channel().remoteAddress()));
    } catch (IOException refused) {
      context.fireExceptionCaught(refused);
      var unused = context.close();
      return;
    }
    context.fireChannelActive();
    context.pipeline().remove(this);
  }

  private void check(List<Listener> after) throws IOException {
    if (after.isEmpty() || !inodes(after).equals(inodes(before))) {
      throw new IOException(
          "/proc/net does not show which account took the connection. If a firewall rule forwards"
              + " that port, use a tunnel that listens on it instead");
    }
    for (Listener listener : after) {
      if (!isTrusted(listener.userId()) && !isVouchedForByNode(listener)) {
        throw new IOException(
            ("The account with uid %d holds that port, so it was sent nothing. If that account runs"
                    + " the cluster, add it to %s. Otherwise stop its program")
                .formatted(listener.userId(), KEY_NAME));
      }
    }
  }

  /** What a node writes into the file of {@link #LISTENERS_VARIABLE}. */
  public static List<String> trustedInodes(List<String> trustedAccounts) throws IOException {
    ListenerCheck check = new ListenerCheck(trustedAccounts);
    List<String> inodes = new ArrayList<>();
    for (Listener listener : ListeningSockets.all()) {
      if (check.isTrusted(listener.userId())) {
        inodes.add(listener.inode());
      }
    }
    return inodes;
  }

  private static boolean isVouchedForByNode(Listener listener) throws IOException {
    String file = System.getenv(LISTENERS_VARIABLE);
    return file != null && Files.readAllLines(Path.of(file)).contains(listener.inode());
  }

  private static List<String> inodes(List<Listener> listeners) {
    return listeners.stream().map(Listener::inode).toList();
  }

  private boolean isTrusted(long userId) throws IOException {
    if (userId < FIRST_ORDINARY_USER_ID || userId == ownUserId()) {
      return true;
    }
    for (String account : trustedAccounts) {
      if (hasId(account, userId)) {
        return true;
      }
    }
    return false;
  }

  public static long ownUserId() {
    try {
      return Integer.toUnsignedLong((int) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean hasId(String nameOrId, long userId) throws IOException {
    UserPrincipalLookupService accounts = FileSystems.getDefault().getUserPrincipalLookupService();
    try {
      return accounts
          .lookupPrincipalByName(nameOrId)
          .equals(accounts.lookupPrincipalByName(Long.toString(userId)));
    } catch (UserPrincipalNotFoundException notOnThisMachine) {
      return false;
    }
  }
}
