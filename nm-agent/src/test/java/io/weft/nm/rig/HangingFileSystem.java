package io.weft.nm.rig;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Local files under the scheme "hanging", which can stop answering as a file server does. */
public final class HangingFileSystem extends RawLocalFileSystem {
  public static final Map<String, String> SETTINGS =
      Map.of("fs.hanging.impl", HangingFileSystem.class.getName());

  private static final AtomicInteger WAITING = new AtomicInteger();
  private static volatile CountDownLatch answering = new CountDownLatch(0);

  public static void hang() {
    answering = new CountDownLatch(1);
  }

  public static void resume() {
    answering.countDown();
  }

  public static int waitingCalls() {
    return WAITING.get();
  }

  @Override
  public URI getUri() {
    return URI.create("hanging:///");
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    awaitAnswer();
    return super.getFileStatus(path);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    awaitAnswer();
    return super.listStatus(path);
  }

  private static void awaitAnswer() {
    WAITING.incrementAndGet();
    Uninterruptibles.awaitUninterruptibly(answering);
    WAITING.decrementAndGet();
  }
}
