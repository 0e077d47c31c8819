package io.weft.mr.master;

import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import io.weft.common.authority.Rules;
import io.weft.common.ids.ContainerId;
import io.weft.common.loop.EventLoop;
import io.weft.common.rpc.GrpcFutures;
import io.weft.mr.master.job.Job;
import io.weft.mr.master.job.WorkerLink;
import io.weft.proto.Role;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.WorkerMessage;
import io.weft.proto.mr.WorkerServiceGrpc;
import java.util.Set;
import java.util.function.Supplier;

/** Carries workers' streams to the job's loop, and back. */
final class WorkerService extends WorkerServiceGrpc.WorkerServiceImplBase {
  static final Rules RULES = Rules.DENY_ALL.routine(Set.of(Role.TASK), "Work");

  /** How many of one worker's messages may be waiting for the loop. */
  private static final int WINDOW = 16;

  private final EventLoop loop;
  private final Supplier<Job> job;

  WorkerService(EventLoop loop, Supplier<Job> job) {
    this.loop = loop;
    this.job = job;
  }

  @Override
  public StreamObserver<WorkerMessage> work(StreamObserver<MasterMessage> responses) {
    ServerCallStreamObserver<MasterMessage> call =
        (ServerCallStreamObserver<MasterMessage>) responses;
    WorkerStream stream =
        new WorkerStream(ContainerId.from(GrpcFutures.caller().token().getContainer()), call);
    call.setOnCancelHandler(stream::onCompleted);
    call.setOnReadyHandler(() -> loop.execute(() -> job.get().hasRoomAgain()));
    call.disableAutoRequest();
    call.request(WINDOW);
    return stream;
  }

  private final class WorkerStream implements StreamObserver<WorkerMessage>, WorkerLink {
    private final ContainerId container;
    private final ServerCallStreamObserver<MasterMessage> call;
    private long received;
    private boolean isClosed;

    WorkerStream(ContainerId container, ServerCallStreamObserver<MasterMessage> call) {
      this.container = container;
      this.call = call;
    }

    @Override
    public void onNext(WorkerMessage message) {
      loop.execute(
          () -> {
            if (message.getSequence() != ++received) {
              end();
            } else if (!isClosed) {
              call.request(1);
              job.get().received(this, message);
            }
          });
    }

    @Override
    public void onError(Throwable failure) {
      onCompleted();
    }

    @Override
    public void onCompleted() {
      loop.execute(this::end);
    }

    @Override
    public ContainerId container() {
      return container;
    }

    @Override
    public void send(MasterMessage message) {
      if (!isClosed) {
        call.onNext(message);
      }
    }

    @Override
    public boolean hasRoom() {
      return !isClosed && call.isReady();
    }

    @Override
    public void close() {
      if (!isClosed) {
        isClosed = true;
        call.onCompleted();
      }
    }

    private void end() {
      if (!isClosed) {
        close();
        job.get().disconnected(this);
      }
    }
  }
}
