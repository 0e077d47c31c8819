package io.weft.cli.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ObjectArrays;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.weft.common.errors.WeftException;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The terminal in another mode, until this is closed. */
public final class TerminalMode implements AutoCloseable {
  private static final Pattern ROWS_AND_COLUMNS =
      Pattern.compile("([1-9]\\d{0,4}) ([1-9]\\d{0,4})");
  private static final Size USUAL_SIZE = new Size(24, 80);

  public record Size(int rows, int columns) {}

  private final String formerMode = stty("-g");
  private boolean closed;

  /** Takes the settings of stty(1). */
  public TerminalMode(String... settings) {
    stty(settings);
  }

  public static Size size() {
    Matcher size = ROWS_AND_COLUMNS.matcher(stty("size"));
    return size.matches()
        ? new Size(Integer.parseInt(size.group(1)), Integer.parseInt(size.group(2)))
        : USUAL_SIZE;
  }

  /** By reflection, since the compiler warns of the JDK's only way to handle a signal. */
  public static void onResize(Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      var run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("WINCH"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("This Java lacks the module jdk.unsupported", e);
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      stty(formerMode);
    }
  }

  /** Java has no way of its own to set a terminal's mode, or to ask its size. */
  @CanIgnoreReturnValue
  private static String stty(String... arguments) {
    try {
      Process stty =
          new ProcessBuilder(
                  ObjectArrays.concat(
                      new String[] {"stty", "-F", "/dev/tty"}, arguments, String.class))
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
      return new String(stty.getInputStream().readAllBytes(), UTF_8).strip();
    } catch (IOException e) {
      throw new WeftException(
          ErrorCode.NOT_SUPPORTED, "This command needs stty: " + e.getMessage(), e);
    }
  }
}
