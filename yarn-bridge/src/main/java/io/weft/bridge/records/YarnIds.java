package io.weft.bridge.records;

import io.weft.common.errors.WeftException;
import io.weft.proto.ApplicationIdProto;
import io.weft.proto.AttemptIdProto;
import io.weft.proto.ContainerIdProto;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.jspecify.annotations.Nullable;

/** Ids have the same parts on both sides. */
public final class YarnIds {
  private YarnIds() {}

  public static ApplicationId toYarn(ApplicationIdProto id) {
    return ApplicationId.newInstance(id.getClusterTimestamp(), id.getSequence());
  }

  public static ApplicationAttemptId toYarn(AttemptIdProto id) {
    return ApplicationAttemptId.newInstance(toYarn(id.getApplication()), id.getNumber());
  }

  public static ContainerId toYarn(ContainerIdProto id) {
    return ContainerId.newContainerId(toYarn(id.getAttempt()), id.getNumber());
  }

  public static ApplicationIdProto fromYarn(@Nullable ApplicationId given) {
    ApplicationId id = required(given, "an application's id");
    return ApplicationIdProto.newBuilder()
        .setClusterTimestamp(id.getClusterTimestamp())
        .setSequence(id.getId())
        .build();
  }

  public static AttemptIdProto fromYarn(@Nullable ApplicationAttemptId given) {
    ApplicationAttemptId id = required(given, "an attempt's id");
    return AttemptIdProto.newBuilder()
        .setApplication(fromYarn(id.getApplicationId()))
        .setNumber(id.getAttemptId())
        .build();
  }

  public static ContainerIdProto fromYarn(@Nullable ContainerId given) {
    ContainerId id = required(given, "a container's id");
    return ContainerIdProto.newBuilder()
        .setAttempt(fromYarn(id.getApplicationAttemptId()))
        .setNumber(id.getContainerId())
        .build();
  }

  /** Any field of Hadoop's records may be absent. */
  public static <T> T required(@Nullable T field, String what) {
    if (field == null) {
      throw WeftException.invalidRequest("The request lacks " + what + ".");
    }
    return field;
  }
}
