package io.weft.nm;

import com.google.common.io.Closer;
import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.ResourceNames;
import io.weft.common.resources.Resources;
import io.weft.nm.cgroups.Cgroups;
import io.weft.nm.files.UserFiles;
import io.weft.nm.health.Disks;
import io.weft.nm.health.NodeHealth;
import io.weft.nm.isolation.Gpus;
import io.weft.nm.isolation.Isolation;
import io.weft.nm.launch.ShellLauncher;
import io.weft.nm.localization.Workspaces;
import io.weft.nm.logs.Aggregation;
import io.weft.nm.logs.LogKeeper;
import io.weft.nm.services.AuxiliaryServices;
import io.weft.nm.state.ApplicationRecords;
import io.weft.nm.state.Membership;
import io.weft.nm.state.StateFolder;
import io.weft.nm.system.Workers;
import io.weft.proto.FileTask;
import io.weft.proto.NodeAddress;
import io.weft.proto.NodeRecord;
import io.weft.proto.NodeRegistration;
import io.weft.proto.StagingFolderProto;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** A node's share of this machine: its state folder, disks, cgroups and processes. */
final class Machine {
  private final Workers workers = new Workers();
  private final AuxiliaryServices services = new AuxiliaryServices();
  private final Settings settings;
  private final StateFolder state;
  private final NodeRecord former;
  private final Resources capacity;
  private final UserFiles files;
  private final Aggregation aggregation;
  private final LogKeeper logs;
  private final Workspaces workspaces;
  private final NodeHealth health;
  private final Isolation isolation;
  private final ShellLauncher launcher;

  /**
   * Ends and removes whatever a killed predecessor left.
   *
   * @param parts is given all that must be undone
   */
  Machine(Settings settings, WeftHome home, Membership membership, Closer parts)
      throws IOException {
    this.settings = settings;
    this.state = StateFolder.claim(home);
    parts.register(state::close);
    parts.register(workers::close);
    this.former = state.read();
    Gpus gpus = Gpus.find(settings, state.isFirst());
    this.capacity = MachineCapacity.of(settings).with(ResourceNames.GPU, gpus.count());

    ShellLauncher.endLeftovers(state);
    Workers.attempt(
        "remove the cgroups of an earlier run",
        () -> Cgroups.destroy(former.getCgroupsList().stream().map(Path::of).toList()));

    Disks localDisks = Disks.local(settings, state);
    Disks logDisks = Disks.logs(settings, state, home);
    this.health = new NodeHealth(settings, localDisks, logDisks, workers);
    this.files = new UserFiles(settings);
    parts.register(files::close);
    this.aggregation = new Aggregation(settings, state, membership, files);
    this.logs =
        new LogKeeper(
            settings, logDisks, new ApplicationRecords(state), aggregation, files, workers);
    this.workspaces = new Workspaces(settings, localDisks, files, logs, services, workers);
    workspaces.clear();

    this.isolation =
        new Isolation(settings, state.uniqueName(), capacity.vcores(), gpus, localDisks.all());
    parts.register(isolation::close);
    this.launcher = new ShellLauncher(settings, state, isolation, files, workers);
    parts.register(services::close);
  }

  /** Zero for a new node. */
  int formerPort() {
    return former.getAddress().getId().getPort();
  }

  /** Starts the auxiliary services beside this address, records it all, and describes the node. */
  NodeRegistration settleAt(NodeId id) throws IOException {
    services.start(settings, id.host(), former.getAddress().getEndpointsMap());
    NodeAddress address =
        NodeAddress.newBuilder()
            .setId(id.toProto())
            .putAllEndpoints(services.ports())
            .setProcessors(Runtime.getRuntime().availableProcessors())
            .build();
    state.write(
        NodeRecord.newBuilder()
            .setAddress(address)
            .addAllCgroups(isolation.cgroupFolders().stream().map(Path::toString).toList()));
    return NodeRegistration.newBuilder()
        .setAddress(address)
        .setCapacity(capacity.toProto())
        .addAllEnforcement(isolation.enforcement())
        .setIncarnation(ThreadLocalRandom.current().nextLong())
        .build();
  }

  void discardStaging(String clusterDir, StagingFolderProto folder) {
    ApplicationId application = ApplicationId.from(folder.getApplication());
    workers.start(
        "discard the staging folder of " + application,
        () -> {
          URI staging = ClusterDirectory.of(clusterDir).staging(folder.getUser()).toUri();
          files.performFor(
              folder.getUser(), FileTask.newBuilder().setDeleteTree(staging + "/" + application));
        });
  }

  Workers workers() {
    return workers;
  }

  UserFiles files() {
    return files;
  }

  Aggregation aggregation() {
    return aggregation;
  }

  LogKeeper logs() {
    return logs;
  }

  Workspaces workspaces() {
    return workspaces;
  }

  NodeHealth health() {
    return health;
  }

  ShellLauncher launcher() {
    return launcher;
  }
}
