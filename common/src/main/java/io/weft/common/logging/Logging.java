package io.weft.common.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.ContextAwareBase;
import ch.qos.logback.core.spi.FilterReply;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.metrics.LogCounter;
import io.weft.common.text.PlainText;
import io.weft.common.text.UrlTokens;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Sends logs to stderr, at the level in the system property {@code weft.log.level}. It is code, not
 * logback.xml, because parsing XML would slow every JVM's start. {@code
 * -Dlogback.configurationFile} replaces it.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  /** Libraries that report routine work, or a failure that we then report better ourselves. */
  private static final Map<String, Level> QUIETED =
      Map.ofEntries(
          Map.entry("org.apache.zookeeper.ClientCnxnSocketNetty", Level.OFF),
          Map.entry("org.apache.zookeeper", Level.ERROR),
          Map.entry("io.javalin", Level.WARN),
          Map.entry("org.eclipse.jetty", Level.WARN),
          Map.entry("org.apache.curator", Level.OFF),
          Map.entry("org.apache.hadoop.conf.Configuration", Level.OFF),
          Map.entry("org.apache.hadoop.util.ApplicationClassLoader", Level.WARN),
          Map.entry("org.apache.hadoop.util.NativeCodeLoader", Level.ERROR),
          Map.entry("org.apache.hadoop.mapreduce.lib.output", Level.WARN),
          Map.entry("org.apache.hadoop.io.compress.CodecPool", Level.WARN),
          Map.entry("org.apache.hadoop.security.SecurityUtil", Level.WARN),
          Map.entry("org.apache.hadoop.ipc.Server", Level.WARN),
          Map.entry("org.apache.hadoop.ipc.CallQueueManager", Level.WARN),
          Map.entry("SecurityLogger.org.apache.hadoop.ipc.Server", Level.WARN));

  /** Below INFO, these print whole requests or configurations, with their secrets. */
  private static final List<String> SECRET_PRINTERS =
      List.of(
          "io.grpc.netty",
          "org.eclipse.jetty",
          "org.apache.hadoop.ipc",
          "org.apache.hadoop.streaming.PipeMapRed");

  /** For a command whose user has no interest in that library's progress. */
  public static void showOnlyErrorsOf(String loggerName) {
    if (LoggerFactory.getLogger(loggerName) instanceof Logger logger) {
      logger.setLevel(Level.ERROR);
    }
  }

  static boolean isReplaced() {
    return System.getProperty("logback.configurationFile") != null;
  }

  static Encoder<ILoggingEvent> encoder() {
    LogLineLayout layout = new LogLineLayout();
    layout.start();
    LayoutWrappingEncoder<ILoggingEvent> encoder = new LayoutWrappingEncoder<>();
    encoder.setLayout(layout);
    return encoder;
  }

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    if (isReplaced()) {
      return ExecutionStatus.INVOKE_NEXT_IF_ANY;
    }
    ConsoleAppender<ILoggingEvent> stderr = new ConsoleAppender<>();
    stderr.setContext(context);
    stderr.setTarget("System.err");
    stderr.setEncoder(encoder());
    stderr.addFilter(new TicketFailureFilter());
    stderr.start();

    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.toLevel(System.getProperty("weft.log.level"), Level.INFO));
    root.addAppender(stderr);
    LogCounter counter = new LogCounter();
    counter.setContext(context);
    counter.addFilter(new TicketFailureFilter());
    counter.start();
    root.addAppender(counter);
    if (root.isDebugEnabled()) {
      SECRET_PRINTERS.forEach(name -> context.getLogger(name).setLevel(Level.INFO));
    }
    QUIETED.forEach((name, level) -> context.getLogger(name).setLevel(level));
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /** Hadoop's client logs the trace of a failure to show a ticket, and then throws it too. */
  private static final class TicketFailureFilter extends Filter<ILoggingEvent> {
    @Override
    public FilterReply decide(ILoggingEvent event) {
      return event.getThrowableProxy() != null
              && event.getLoggerName().equals("org.apache.hadoop.ipc.Client")
              && KerberosKeys.isHadoopsRefusal(
                  String.valueOf(event.getThrowableProxy().getMessage()))
          ? FilterReply.DENY
          : FilterReply.NEUTRAL;
    }
  }

  /** Time, level, class and message. Only the first line of an event starts at the margin. */
  private static final class LogLineLayout extends LayoutBase<ILoggingEvent> {
    private static final DateTimeFormatter TIME =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS");

    @Override
    public String doLayout(ILoggingEvent event) {
      String message = String.valueOf(event.getFormattedMessage());
      if (event.getThrowableProxy() != null) {
        message += "\n" + ThrowableProxyUtil.asString(event.getThrowableProxy()).stripTrailing();
      }
      String logger = event.getLoggerName();
      return TIME.format(LocalDateTime.ofInstant(event.getInstant(), ZoneId.systemDefault()))
          + " "
          + event.getLevel()
          + " "
          + logger.substring(logger.lastIndexOf('.') + 1)
          + ": "
          + PlainText.indented(UrlTokens.hide(message))
          + "\n";
    }
  }
}
