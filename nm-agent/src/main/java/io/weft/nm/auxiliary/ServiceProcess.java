package io.weft.nm.auxiliary;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import io.weft.common.loop.Clock;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import io.weft.nm.system.Processes;
import io.weft.proto.ServiceAnswer;
import io.weft.proto.ServiceEvents;
import io.weft.proto.ServiceProcessRecord;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * One process of an auxiliary service, which may be an earlier node's child. Every method blocks.
 * Closing it ends the conversation, and not the process.
 */
final class ServiceProcess implements Closeable {
  private static final Duration GRACE = Duration.ofSeconds(3);
  private static final int MAX_ANSWER_BYTES = 1 << 20;
  private static final long MAX_LOG_BYTES = 16 << 20;
  private static final int LAST_WORDS_BYTES = 400;

  private final Optional<ProcessStatus> process;
  private final Path folder;
  private final Path log;
  private volatile @Nullable SocketChannel connection;

  ServiceProcess(ServiceProcessRecord record, Path log) {
    // After a reboot, the recorded process id is that of a stranger.
    this.process =
        ProcessStatus.parse(record.getProcess())
            .filter(unused -> record.getBoot().equals(KernelFiles.BOOT_ID));
    this.folder = Path.of(record.getFolders(0));
    this.log = log;
  }

  boolean isAlive() {
    return process.filter(ProcessStatus::isAlive).isPresent();
  }

  /** Returns once the service has dealt with them. The first call waits for it to start. */
  ServiceAnswer tell(ServiceEvents events) throws IOException {
    SocketChannel channel = connection;
    if (channel == null) {
      channel = connect();
      connection = channel;
    }
    ServiceAnswer answer;
    try {
      events.writeDelimitedTo(Channels.newOutputStream(channel));
      answer =
          ServiceAnswer.parseDelimitedFrom(
              ByteStreams.limit(Channels.newInputStream(channel), MAX_ANSWER_BYTES));
    } catch (IOException e) {
      throw isAlive() ? e : new IOException(lastWords(), e);
    }
    if (answer == null) {
      throw new IOException(lastWords());
    }
    if (!answer.getFailure().isEmpty()) {
      throw new IOException(answer.getFailure() + ". Its log is " + log);
    }
    return answer;
  }

  /** Keeps one older log. The process appends, so it goes on at the new end. */
  void rotateLog() throws IOException {
    if (log.toFile().length() > MAX_LOG_BYTES) {
      Files.copy(log, Path.of(log + ".1"), StandardCopyOption.REPLACE_EXISTING);
      Files.write(log, new byte[0]);
    }
  }

  /** For a process that has ended without saying why. */
  String lastWords() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
      byte[] end = new byte[(int) Math.min(file.length(), LAST_WORDS_BYTES)];
      file.seek(file.length() - end.length);
      file.readFully(end);
      Iterable<String> lines = Splitter.on('\n').omitEmptyStrings().split(new String(end, UTF_8));
      return "its process ended. Its log %s ends with '%s'"
          .formatted(log, Iterables.getLast(lines, ""));
    }
  }

  void stop() throws IOException {
    long killAtMs = Clock.SYSTEM.monotonicMs() + GRACE.toMillis();
    Processes.terminate(pids());
    Processes.await(() -> !isAlive() || Clock.SYSTEM.monotonicMs() > killAtMs);
    Processes.killAll(this::pids);
  }

  @Override
  public void close() throws IOException {
    SocketChannel channel = connection;
    if (channel != null) {
      channel.close();
    }
  }

  private Set<Long> pids() {
    return isAlive() ? Set.of(process.orElseThrow().pid()) : Set.of();
  }

  private SocketChannel connect() throws IOException {
    // A socket's path may have only about a hundred characters.
    Path scratch = Files.createTempDirectory("weft-service");
    Path shortcut = Files.createSymbolicLink(scratch.resolve("folder"), folder);
    try {
      var address = UnixDomainSocketAddress.of(shortcut.resolve(ServiceDefinition.SOCKET));
      for (int round = 0; isAlive(); round++) {
        try {
          return requireOwn(SocketChannel.open(address));
        } catch (SocketException notYetListening) {
          Processes.pause(Math.min(round, 5));
        }
      }
      throw new IOException(lastWords());
    } finally {
      Files.delete(shortcut);
      Files.delete(scratch);
    }
  }

  /** The service could put a link to another program's socket in the place of its own. */
  private SocketChannel requireOwn(SocketChannel channel) throws IOException {
    if (!channel
        .getOption(ExtendedSocketOptions.SO_PEERCRED)
        .user()
        .equals(Files.getOwner(folder))) {
      channel.close();
      throw new IOException("another account listens in " + folder);
    }
    return channel;
  }
}
