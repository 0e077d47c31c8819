package io.weft.bridge.rm;

import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnResources;
import io.weft.common.resources.Resources;
import io.weft.common.text.PlainText;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.Grant;
import io.weft.proto.RefusedResize;
import io.weft.proto.Resize;
import io.weft.proto.ResourcesProto;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ContainerUpdateType;
import org.apache.hadoop.yarn.api.records.UpdateContainerError;
import org.apache.hadoop.yarn.api.records.UpdateContainerRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ApplicationMaster's requests to update containers, which YARN repeats in its answers. */
final class ResizeTable {
  private static final Logger LOG = LoggerFactory.getLogger(ResizeTable.class);
  private static final int NO_VERSION = -1;

  private final Map<ContainerIdProto, ContainerUpdateType> latestTypes = new HashMap<>();

  /** Leaves out the promotions and demotions, which {@link #errors} answers. */
  List<Resize> fromYarn(List<UpdateContainerRequest> requests) {
    List<Resize> resizes = new ArrayList<>();
    for (UpdateContainerRequest request : requests) {
      if (isResize(request)) {
        ContainerIdProto container = YarnIds.fromYarn(request.getContainerId());
        resizes.add(
            Resize.newBuilder()
                .setContainer(container)
                .setVersion(request.getContainerVersion())
                .setResources(YarnResources.fromYarn(request.getCapability()))
                .build());
        latestTypes.put(container, request.getContainerUpdateType());
      }
    }
    return resizes;
  }

  /** A later request may be waiting already, so the sizes decide where they can. */
  ContainerUpdateType typeOf(Grant resized, ResourcesProto before) {
    Resources size = Resources.from(resized.getResources());
    if (size.equals(Resources.from(before))) {
      return latestTypes.getOrDefault(
          resized.getContainer(), ContainerUpdateType.INCREASE_RESOURCE);
    }
    return size.fitsIn(Resources.from(before))
        ? ContainerUpdateType.DECREASE_RESOURCE
        : ContainerUpdateType.INCREASE_RESOURCE;
  }

  List<UpdateContainerError> errors(
      List<UpdateContainerRequest> requests, List<RefusedResize> refusals) {
    List<UpdateContainerError> errors = new ArrayList<>();
    for (UpdateContainerRequest request : requests) {
      if (!isResize(request)) {
        errors.add(
            UpdateContainerError.newInstance(
                "Opportunistic containers are not supported by weft.", request));
      }
    }
    refusals.forEach(refusal -> errors.add(toYarn(refusal)));
    refusals.forEach(refusal -> forget(refusal.getRequest().getContainer()));
    return errors;
  }

  void forget(ContainerIdProto container) {
    latestTypes.remove(container);
  }

  /** Programs compare the reason with YARN's words, so it holds no more than those. */
  private UpdateContainerError toYarn(RefusedResize refusal) {
    Resize request = refusal.getRequest();
    LOG.info(
        "Not resizing {}: {}",
        YarnIds.toYarn(request.getContainer()),
        PlainText.oneLine(refusal.getReason()));
    UpdateContainerError error =
        UpdateContainerError.newInstance(
            switch (refusal.getCause()) {
              case CONTAINER -> "INVALID_CONTAINER_ID";
              case VERSION -> "INCORRECT_CONTAINER_VERSION_ERROR";
              case SIZE, UNRECOGNIZED -> "RESOURCE_OUTSIDE_ALLOWED_RANGE";
            },
            UpdateContainerRequest.newInstance(
                request.getVersion(),
                YarnIds.toYarn(request.getContainer()),
                latestTypes.getOrDefault(
                    request.getContainer(), ContainerUpdateType.INCREASE_RESOURCE),
                YarnResources.toYarn(request.getResources()),
                null));
    error.setCurrentContainerVersion(
        switch (refusal.getCause()) {
          case CONTAINER -> NO_VERSION;
          case VERSION -> refusal.getVersion();
          case SIZE, UNRECOGNIZED -> request.getVersion();
        });
    return error;
  }

  private static boolean isResize(UpdateContainerRequest request) {
    return request.getContainerUpdateType() == ContainerUpdateType.INCREASE_RESOURCE
        || request.getContainerUpdateType() == ContainerUpdateType.DECREASE_RESOURCE;
  }
}
