package io.weft.nm.logs;

import io.grpc.stub.ServerCallStreamObserver;
import io.weft.proto.LogFile;
import io.weft.proto.LogListing;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Sends a list of logs of any length, no faster than its reader takes it. */
final class ListingStream {
  private static final int PAGE_BYTES = 8 << 20;

  private final Semaphore changes = new Semaphore(0);
  private final ServerCallStreamObserver<LogListing> reader;
  private final LogListing.Builder page = LogListing.newBuilder();
  private int pageBytes;

  /** Must be made before the call's handler returns. */
  ListingStream(ServerCallStreamObserver<LogListing> reader) {
    this.reader = reader;
    reader.setOnReadyHandler(changes::release);
    reader.setOnCancelHandler(changes::release);
  }

  /** Blocks. */
  void addAll(List<LogFile> logs) throws IOException {
    for (LogFile log : logs) {
      if (pageBytes >= PAGE_BYTES) {
        send();
      }
      page.addFiles(log);
      pageBytes += log.getSerializedSize();
    }
  }

  /** Blocks. */
  void finish(String problem) throws IOException {
    page.setProblem(problem);
    send();
    reader.onCompleted();
  }

  private void send() throws IOException {
    while (!reader.isReady()) {
      if (reader.isCancelled()) {
        throw new IOException("the reader has gone");
      }
      changes.acquireUninterruptibly();
    }
    reader.onNext(page.build());
    page.clear();
    pageBytes = 0;
  }
}
