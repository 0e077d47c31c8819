package io.weft.rm.rpc;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.weft.common.errors.WeftException;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ApplicationReport;
import io.weft.rm.term.StreamSender;
import org.jspecify.annotations.Nullable;

/**
 * A watcher's stream. One who reads slowly skips to the latest report. Its fields belong to the
 * loop.
 */
final class ReportStream implements StreamSender<ApplicationReport> {
  private final EventLoop loop;
  private final ServerCallStreamObserver<ApplicationReport> peer;
  private @Nullable ApplicationReport unsent;
  private Runnable unwatch = () -> {};
  private boolean over;

  ReportStream(EventLoop loop, StreamObserver<ApplicationReport> peer) {
    this.loop = loop;
    this.peer = (ServerCallStreamObserver<ApplicationReport>) peer;
    this.peer.setOnCancelHandler(() -> loop.execute(this::end));
    this.peer.setOnReadyHandler(() -> loop.execute(this::flush));
  }

  void whenOver(Runnable action) {
    unwatch = action;
    if (over) {
      action.run();
    }
  }

  @Override
  public void send(ApplicationReport report) {
    unsent = report;
    if (peer.isReady()) {
      flush();
    }
  }

  @Override
  public void complete() {
    flush();
    if (!over) {
      peer.onCompleted();
      end();
    }
  }

  @Override
  public void fail(WeftException reason) {
    if (!over) {
      peer.onError(RpcErrors.toWire(reason));
      end();
    }
  }

  private void flush() {
    if (!over && unsent != null) {
      peer.onNext(unsent);
    }
    unsent = null;
  }

  private void end() {
    over = true;
    loop.execute(unwatch);
  }
}
