package io.weft.cli.frame;

import com.google.common.base.Throwables;
import io.weft.common.errors.WeftException;
import io.weft.common.kerberos.KerberosKeys;
import io.weft.common.kerberos.UserLogin;
import io.weft.common.text.PlainText;
import java.util.Optional;
import org.apache.hadoop.fs.FSError;

/** How a command ends when it cannot go on. */
public final class FailureHandler {
  private static final int FAILED = 1;

  private FailureHandler() {}

  /**
   * Prints one message for a failure that we can explain. Any other is a bug, ours or the job's,
   * and gets the stack trace that it takes to fix it.
   *
   * @return the exit status
   */
  public static int report(Throwable failure) {
    explanation(failure)
        .ifPresentOrElse(FailureHandler::say, () -> failure.printStackTrace(System.err));
    return FAILED;
  }

  public static Optional<String> explanation(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .filter(cause -> cause instanceof WeftException || cause instanceof FSError)
        .findFirst()
        .map(cause -> cause instanceof FSError ? diskFailure(cause) : cause.getMessage())
        .or(() -> ticketProblem(String.valueOf(failure.getMessage())))
        .or(() -> ticketProblem(String.valueOf(Throwables.getRootCause(failure).getMessage())));
  }

  /** What is behind that message of Hadoop's client, if it is a problem with Kerberos. */
  public static Optional<String> ticketProblem(String message) {
    return KerberosKeys.isHadoopsRefusal(message) ? UserLogin.whyNoTicket() : Optional.empty();
  }

  private static String diskFailure(Throwable error) {
    return "A disk has failed (%s). Check that weft.cluster.dir and the command's own folders have room."
        .formatted(Throwables.getRootCause(error).getMessage());
  }

  /** A line from weft itself, on stderr so that it never mixes with a command's data. */
  public static void say(String message) {
    System.err.println("weft: " + PlainText.indented(message));
  }
}
