package io.weft.common.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.Duration;
import ch.qos.logback.core.util.FileSize;
import com.google.common.base.CharMatcher;
import io.weft.common.authority.AuditLog;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.security.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** A daemon's two rotated files: its log, which also goes to stderr, and its audit log. */
public final class DaemonLog implements AutoCloseable {
  /** Logback's file patterns have no way to quote these. */
  private static final CharMatcher PATTERN_SYNTAX = CharMatcher.anyOf("%\\");

  private final List<Runnable> undoing = new ArrayList<>();
  private final FileChannel lock;

  private DaemonLog(FileChannel lock) {
    this.lock = lock;
  }

  /**
   * Several daemons of one kind may share a folder. Each takes the first name that none holds:
   * {@code nodemanager}, {@code nodemanager.2} and so on.
   */
  public static DaemonLog open(WeftHome home, String daemon, Settings settings) {
    Path folder = folder(home, settings);
    if (PATTERN_SYNTAX.matchesAnyOf(folder.toString())) {
      throw WeftException.invalidConfiguration(
          "Logs cannot be rotated in %s, whose name has %% or \\. Set %s to another folder."
              .formatted(folder, DaemonLogKeys.FOLDER.name()));
    }
    try {
      PrivateFiles.createFolders(folder);
      for (int number = 1; ; number++) {
        String name = number == 1 ? daemon : daemon + "." + number;
        FileChannel lock =
            FileChannel.open(
                folder.resolve("." + name + ".lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        if (lock.tryLock() != null) {
          DaemonLog log = new DaemonLog(lock);
          log.attach(folder, name, settings);
          return log;
        }
        lock.close();
      }
    } catch (IOException e) {
      throw WeftException.invalidConfiguration(
          "Cannot write the log in %s (%s). Set WEFT_HOME or %s to a folder that %s can write."
              .formatted(folder, e, DaemonLogKeys.FOLDER.name(), System.getProperty("user.name")));
    }
  }

  public static Path folder(WeftHome home, Settings settings) {
    return settings.get(DaemonLogKeys.FOLDER).orElse(home.root().resolve("daemon-logs"));
  }

  @Override
  public void close() throws IOException {
    undoing.forEach(Runnable::run);
    lock.close();
  }

  private void attach(Path folder, String name, Settings settings) throws IOException {
    if (Logging.isReplaced()) {
      return;
    }
    LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();
    add(context.getLogger(Logger.ROOT_LOGGER_NAME), folder.resolve(name + ".log"), settings);
    Logger audit = context.getLogger(AuditLog.LOGGER);
    add(audit, folder.resolve(name + ".audit.log"), settings);
    audit.setAdditive(false);
    // Turning the daemon's own log down must not end the record.
    audit.setLevel(Level.INFO);
    undoing.add(() -> audit.setAdditive(true));
  }

  private void add(Logger logger, Path file, Settings settings) throws IOException {
    Appender<ILoggingEvent> appender = rotated(logger.getLoggerContext(), file, settings);
    logger.addAppender(appender);
    undoing.add(
        () -> {
          logger.detachAppender(appender);
          appender.stop();
        });
  }

  private static Appender<ILoggingEvent> rotated(
      LoggerContext context, Path file, Settings settings) throws IOException {
    // Logback keeps a failure to itself, and would leave the daemon with no log.
    Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND).close();

    RollingFileAppender<ILoggingEvent> appender = new RollingFileAppender<>();
    appender.setContext(context);
    appender.setName(file.toString());
    appender.setFile(file.toString());
    appender.setEncoder(Logging.encoder());

    FixedWindowRollingPolicy older = new FixedWindowRollingPolicy();
    older.setContext(context);
    older.setParent(appender);
    older.setFileNamePattern(file + ".%i");
    older.setMaxIndex(settings.get(DaemonLogKeys.FILES_KEPT));
    older.start();
    appender.setRollingPolicy(older);

    SizeBasedTriggeringPolicy<ILoggingEvent> full = new SizeBasedTriggeringPolicy<>();
    full.setContext(context);
    full.setMaxFileSize(
        new FileSize(settings.get(DaemonLogKeys.FILE_SIZE_MB) * FileSize.MB_COEFFICIENT));
    full.setCheckIncrement(Duration.buildByMilliseconds(0));
    full.start();
    appender.setTriggeringPolicy(full);

    appender.start();
    return appender;
  }
}
