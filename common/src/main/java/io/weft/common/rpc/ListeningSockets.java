package io.weft.common.rpc;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;

/** The listeners in the kernel's tables of TCP sockets. */
public final class ListeningSockets {
  private static final int LOCAL_ADDRESS = 1;
  private static final int STATE = 3;
  private static final int USER_ID = 7;
  private static final int INODE = 9;
  private static final String LISTENING = "0A";
  private static final int DIGITS_PER_WORD = 8;

  /** Listeners come first. Reading far past them has the kernel walk all its buckets, for 5 ms. */
  private static final int READ_BYTES = 128;

  record Listener(InetAddress address, long userId, String inode) {}

  private ListeningSockets() {}

  /** The ids of the accounts that listen on this port, at any address. */
  public static Set<Long> listenersOn(int port) throws IOException {
    return find(each -> each == port, Optional.empty()).stream()
        .map(Listener::userId)
        .collect(Collectors.toSet());
  }

  /** The listener at exactly this address, or else those at its port on every address. */
  static List<Listener> listenersAt(InetSocketAddress target) throws IOException {
    List<Listener> found = new ArrayList<>();
    for (Listener each : find(port -> port == target.getPort(), Optional.of(target.getAddress()))) {
      if (each.address().equals(target.getAddress()) || each.address().isAnyLocalAddress()) {
        found.add(each);
      }
    }
    return found;
  }

  static List<Listener> all() throws IOException {
    return find(port -> true, Optional.empty());
  }

  /** These ports' listeners, or only the one at the preferred address if there is one. */
  private static List<Listener> find(IntPredicate ports, Optional<InetAddress> preferred)
      throws IOException {
    List<Listener> found = new ArrayList<>();
    for (File table : List.of(new File("/proc/net/tcp6"), new File("/proc/net/tcp"))) {
      // A kernel without IPv6 has no table for it.
      if (!table.exists()) {
        continue;
      }
      try (BufferedReader lines = open(table)) {
        var unusedHeading = lines.readLine();
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          List<String> row = Splitter.on(' ').omitEmptyStrings().splitToList(line);
          if (!row.get(STATE).equals(LISTENING)) {
            break;
          }
          String local = row.get(LOCAL_ADDRESS);
          int colon = local.indexOf(':');
          if (ports.test(Integer.parseInt(local.substring(colon + 1), 16))) {
            InetAddress address = parseAddress(local.substring(0, colon));
            Listener listener =
                new Listener(address, Long.parseLong(row.get(USER_ID)), row.get(INODE));
            if (preferred.equals(Optional.of(address))) {
              return List.of(listener);
            }
            found.add(listener);
          }
        }
      }
    }
    return found;
  }

  private static BufferedReader open(File table) throws IOException {
    return new BufferedReader(
        Channels.newReader(
            new FileInputStream(table).getChannel(), ISO_8859_1.newDecoder(), READ_BYTES),
        READ_BYTES);
  }

  /** The kernel prints each four bytes as a number in the machine's byte order. */
  private static InetAddress parseAddress(String hex) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(hex.length() / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at < hex.length(); at += DIGITS_PER_WORD) {
      bytes.putInt(Integer.parseUnsignedInt(hex, at, at + DIGITS_PER_WORD, 16));
    }
    return InetAddress.getByAddress(bytes.array());
  }
}
