package io.weft.cli.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.weft.cli.output.ContainerOutput;
import io.weft.common.logging.PlainText;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.ApplicationLogs.Entry;
import io.weft.sdk.client.LogName;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;

/**
 * Prints whole logs, one after the other.
 *
 * @param size how many bytes of each; negative counts from the end
 * @param framed whether each stands between the lines that {@code yarn logs} puts around it
 */
record LogPrinter(ApplicationLogs logs, long size, boolean framed) {
  void print(Entry entry, OutputStream out) throws IOException {
    LogName log = entry.name();
    String file = PlainText.oneLine(log.file());
    if (framed) {
      String title = "Container: " + log.container() + " on " + log.node();
      out.write(
          "%s\n%s\nLogType:%s\nLogLastModifiedTime:%s\nLogLength:%s\nLogContents:\n"
              .formatted(
                  title,
                  "=".repeat(title.length()),
                  file,
                  Instant.ofEpochMilli(entry.modifiedAtMs()),
                  entry.sizeBytes())
              .getBytes(UTF_8));
    }
    // What is added after the listing is left out, so that LogLength is true.
    long offset = size < 0 ? Math.max(0, entry.sizeBytes() + size) : 0;
    long length = size < 0 ? entry.sizeBytes() - offset : Math.min(size, entry.sizeBytes());
    if (length > 0) {
      logs.read(log, offset, length, ContainerOutput.direct(out)).join();
    }
    if (framed) {
      String end = "End of LogType:" + file;
      out.write(("\n" + end + "\n" + "*".repeat(end.length()) + "\n\n").getBytes(UTF_8));
    }
  }
}
