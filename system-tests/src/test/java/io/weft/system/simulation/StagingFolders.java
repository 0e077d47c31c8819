package io.weft.system.simulation;

import io.weft.common.cluster.ClusterDirectory;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.proto.ErrorCode;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.fs.Path;

/** What clients have staged in the cluster's folder. In a storm, removing it often fails. */
final class StagingFolders {
  private static final ClusterDirectory LAYOUT = ClusterDirectory.of("file:/cluster");

  private final World world;
  private final Ledger ledger;
  private final Set<Path> folders = new LinkedHashSet<>();

  StagingFolders(World world, Ledger ledger) {
    this.world = world;
    this.ledger = ledger;
  }

  void stage(String user, String name) {
    folders.add(new Path(LAYOUT.staging(user), name));
  }

  void discard(String user, ApplicationId application) {
    world.require(
        ledger.hasOutcome(application),
        Invariant.AN_OUTCOME_IS_STORED_BEFORE_IT_IS_TOLD,
        "the staging folder of " + application);
    if (world.isStormy() && world.oneIn(3)) {
      throw new WeftException(ErrorCode.UNAVAILABLE, "The cluster's folder is away");
    }
    LAYOUT.stagingFolders(user, application).forEach(folders::remove);
  }

  Set<Path> leftovers() {
    return folders;
  }
}
