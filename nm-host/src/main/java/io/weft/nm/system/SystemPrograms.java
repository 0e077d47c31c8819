package io.weft.nm.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.common.loop.DaemonThreads;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Runs the machine's own programs, and waits for them. */
public final class SystemPrograms {
  private static final Duration USUAL_LIMIT = Duration.ofMinutes(1);
  private static final int MAX_OUTPUT_BYTES = 4 << 20;

  /**
   * How a program ended.
   *
   * @param output stdout and stderr together
   */
  public record Result(int exitCode, String output) {}

  private SystemPrograms() {}

  /** The output of a program that must succeed. */
  public static String output(String... command) throws IOException {
    Result result = run(List.of(command), USUAL_LIMIT);
    if (result.exitCode() != 0) {
      throw new IOException(command[0] + " failed: " + result.output().strip());
    }
    return result.output();
  }

  /** Past the limit, it kills the program and what that started, and throws. */
  public static Result run(List<String> command, Duration limit) throws IOException {
    return run(command, new byte[0], limit);
  }

  /** For a program that reads all of its input before it writes much. */
  public static Result run(List<String> command, byte[] input, Duration limit) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    FutureTask<Result> result = new FutureTask<>(() -> collect(process, input));
    DaemonThreads.named("program").newThread(result).start();
    try {
      return result.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      kill(process);
      throw new IOException(command.get(0) + " did not end within " + limit.toMillis() + " ms", e);
    } catch (InterruptedException e) {
      kill(process);
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(command.get(0) + " was interrupted");
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    }
  }

  private static Result collect(Process process, byte[] input)
      throws IOException, InterruptedException {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input);
    } catch (IOException endedEarly) {
      // Its exit code says why.
    }
    try (InputStream output = process.getInputStream()) {
      byte[] kept = output.readNBytes(MAX_OUTPUT_BYTES);
      output.transferTo(OutputStream.nullOutputStream());
      return new Result(process.waitFor(), new String(kept, UTF_8));
    }
  }

  private static void kill(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }
}
