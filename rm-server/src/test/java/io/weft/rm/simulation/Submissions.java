package io.weft.rm.simulation;

import io.weft.common.ids.ApplicationId;
import io.weft.common.resources.Resources;
import io.weft.proto.LaunchSpec;
import io.weft.proto.Submission;

/** The smallest submission that is accepted. */
public final class Submissions {
  private Submissions() {}

  public static Submission.Builder of(ApplicationId id) {
    return Submission.newBuilder()
        .setId(id.toProto())
        .setName("job")
        .setMasterResources(Resources.of(1024, 1).toProto())
        .setMaster(LaunchSpec.newBuilder().setShell("true"));
  }
}
