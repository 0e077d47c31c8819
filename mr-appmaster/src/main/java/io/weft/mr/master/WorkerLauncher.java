package io.weft.mr.master;

import com.google.protobuf.ByteString;
import io.weft.common.ids.ContainerId;
import io.weft.mr.job.JobFiles;
import io.weft.mr.job.LocalJob;
import io.weft.mr.master.job.WorkerLink;
import io.weft.mr.master.job.WorkerStarter;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.mr.worker.Worker;
import io.weft.mr.worker.WorkerLaunch;
import io.weft.proto.LaunchSpec;
import io.weft.proto.LocalResource;
import io.weft.proto.mr.MasterMessage;
import io.weft.proto.mr.TaskKind;
import io.weft.proto.mr.WorkerMessage;
import io.weft.sdk.container.ContainerContext;
import java.util.List;
import java.util.function.BiConsumer;

/** Starts workers, as containers or inside this process. */
final class WorkerLauncher implements WorkerStarter {
  private final LocalJob job;
  private final JobPlanner planner;
  private final List<LocalResource> files;
  private final MasterServer server;
  private final ContainerId own;
  private final ByteString shuffleSecret;

  /**
   * @param files from {@link JobFiles#resources}
   */
  WorkerLauncher(
      LocalJob job,
      JobPlanner planner,
      List<LocalResource> files,
      MasterServer server,
      ContainerContext container) {
    this.job = job;
    this.planner = planner;
    this.files = files;
    this.server = server;
    this.own = container.id();
    this.shuffleSecret = ByteString.copyFrom(container.secret(ShuffleSecret.SERVICE_NAME));
  }

  @Override
  public LaunchSpec launchSpec(ContainerId container, TaskKind kind) {
    LaunchSpec.Builder spec =
        WorkerLaunch.spec(
                job,
                planner.command(kind),
                files,
                server.workerBootstrap(container).setShuffleSecret(shuffleSecret).build())
            .putServiceData(ShuffleSecret.SERVICE_NAME, shuffleSecret);
    planner.image(kind).ifPresent(spec::setImage);
    return spec.build();
  }

  @Override
  public void startInsideMaster(BiConsumer<WorkerLink, WorkerMessage> master) {
    var unused = new DirectLink(master);
  }

  /** The same protocol as a container's worker speaks, without the network. */
  private final class DirectLink implements WorkerLink {
    private final Worker worker;

    DirectLink(BiConsumer<WorkerLink, WorkerMessage> master) {
      this.worker =
          Worker.start(job, shuffleSecret.toByteArray(), message -> master.accept(this, message));
    }

    @Override
    public ContainerId container() {
      return own;
    }

    @Override
    public void send(MasterMessage message) {
      worker.deliver(message);
    }

    @Override
    public boolean hasRoom() {
      return true;
    }

    @Override
    public void close() {
      worker.close();
    }
  }
}
