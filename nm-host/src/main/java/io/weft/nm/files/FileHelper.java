package io.weft.nm.files;

import io.weft.common.config.Settings;
import io.weft.common.loop.ThreadFailures;
import io.weft.nm.system.BlockingThreads;
import io.weft.proto.FileHelperSetup;
import io.weft.proto.FileTask;
import io.weft.proto.FileTaskResult;
import java.io.IOException;
import java.io.PrintStream;

/** The program that does one account's file work. It lives until its stdin is closed. */
public final class FileHelper {
  private FileHelper() {}

  public static void main(String[] arguments) throws IOException {
    ThreadFailures.haltOnAny();
    PrintStream results = System.out;
    // Nothing that a file-system client prints may pass for a result.
    System.setOut(System.err);
    FileTaskRunner work =
        new FileTaskRunner(
            Settings.of(FileHelperSetup.parseDelimitedFrom(System.in).getSettingsMap()));
    try (BlockingThreads workers = new BlockingThreads()) {
      for (FileTask next = read(); next != null; next = read()) {
        FileTask task = next;
        workers.start("reply", () -> reply(work.perform(task), results));
      }
    }
    // Such a client may have left threads that would keep the process alive.
    Runtime.getRuntime().halt(0);
  }

  private static FileTask read() throws IOException {
    return FileTask.parseDelimitedFrom(System.in);
  }

  private static synchronized void reply(FileTaskResult result, PrintStream results)
      throws IOException {
    result.writeDelimitedTo(results);
    results.flush();
  }
}
