package io.weft.bridge.ipc;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import io.weft.common.authority.AuditLog;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.ipc.Server;

/**
 * Hadoop's server tells of a peer that fails to authenticate only in a log line, of which a peer
 * can cause any number. This turns those lines into entries of the audit log, which has a bound.
 */
final class FailedHandshakes extends AppenderBase<ILoggingEvent> {
  private static final String NAME = "failed handshakes";
  private static final Pattern LINE =
      Pattern.compile("Auth failed for (\\S+?):(\\d+):\\D.* with true cause: \\((.*)\\)");

  private FailedHandshakes() {}

  static synchronized void audit() {
    if (Server.AUDITLOG instanceof Logger hadoops && hadoops.getAppender(NAME) == null) {
      FailedHandshakes appender = new FailedHandshakes();
      appender.setName(NAME);
      appender.start();
      hadoops.setLevel(Level.WARN);
      hadoops.setAdditive(false);
      hadoops.addAppender(appender);
    }
  }

  @Override
  protected void append(ILoggingEvent event) {
    String line = event.getFormattedMessage();
    Matcher parts = LINE.matcher(line);
    boolean known = parts.matches();
    AuditLog.LOG.refusedUnknown(
        "Connect",
        CallContext.TRANSPORT,
        known
            ? AuthenticatingRelay.peerBehind(parts.group(1), Integer.parseInt(parts.group(2)))
                .orElse("unknown")
            : "unknown",
        new WeftException(ErrorCode.UNAUTHENTICATED, known ? parts.group(3) : line));
  }
}
