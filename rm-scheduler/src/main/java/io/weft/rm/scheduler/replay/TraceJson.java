package io.weft.rm.scheduler.replay;

import static io.weft.rm.scheduler.replay.JsonCodec.FLAG;
import static io.weft.rm.scheduler.replay.JsonCodec.INT;
import static io.weft.rm.scheduler.replay.JsonCodec.LONG;
import static io.weft.rm.scheduler.replay.JsonCodec.TEXT;
import static io.weft.rm.scheduler.replay.JsonCodec.listOf;
import static io.weft.rm.scheduler.replay.JsonCodec.mapOf;

import io.weft.proto.ResourcesProto;
import io.weft.proto.TaskGroup;
import io.weft.proto.TraceHeader;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedMaster;
import io.weft.proto.TracedNodes;
import io.weft.proto.TracedStage;

/** The names that a trace file gives to the fields of its messages. */
final class TraceJson {
  private static final JsonCodec.Fields<ResourcesProto, ResourcesProto.Builder> RESOURCES =
      new JsonCodec.Fields<>(ResourcesProto::newBuilder, ResourcesProto.Builder::build)
          .with("memoryMb", LONG, ResourcesProto::getMemoryMb, ResourcesProto.Builder::setMemoryMb)
          .with("vcores", LONG, ResourcesProto::getVcores, ResourcesProto.Builder::setVcores)
          .with(
              "others",
              mapOf(LONG),
              ResourcesProto::getOthersMap,
              ResourcesProto.Builder::putAllOthers);

  private static final JsonCodec.Fields<TracedNodes, TracedNodes.Builder> NODES =
      new JsonCodec.Fields<>(TracedNodes::newBuilder, TracedNodes.Builder::build)
          .with("count", INT, TracedNodes::getCount, TracedNodes.Builder::setCount)
          .with(
              "resources", RESOURCES, TracedNodes::getResources, TracedNodes.Builder::setResources)
          .with("label", TEXT, TracedNodes::getLabel, TracedNodes.Builder::setLabel);

  private static final JsonCodec.Fields<TaskGroup, TaskGroup.Builder> TASKS =
      new JsonCodec.Fields<>(TaskGroup::newBuilder, TaskGroup.Builder::build)
          .with("count", INT, TaskGroup::getCount, TaskGroup.Builder::setCount, TaskGroup::hasCount)
          .with("ms", LONG, TaskGroup::getMs, TaskGroup.Builder::setMs);

  private static final JsonCodec.Fields<TracedMaster, TracedMaster.Builder> MASTER =
      new JsonCodec.Fields<>(TracedMaster::newBuilder, TracedMaster.Builder::build)
          .with(
              "resources",
              RESOURCES,
              TracedMaster::getResources,
              TracedMaster.Builder::setResources)
          .with("label", TEXT, TracedMaster::getLabel, TracedMaster.Builder::setLabel)
          .with("endMs", LONG, TracedMaster::getEndMs, TracedMaster.Builder::setEndMs)
          .with(
              "keepsContainers",
              FLAG,
              TracedMaster::getKeepsContainers,
              TracedMaster.Builder::setKeepsContainers);

  private static final JsonCodec.Fields<TracedStage, TracedStage.Builder> STAGE =
      new JsonCodec.Fields<>(TracedStage::newBuilder, TracedStage.Builder::build)
          .with("name", TEXT, TracedStage::getName, TracedStage.Builder::setName)
          .with(
              "resources", RESOURCES, TracedStage::getResources, TracedStage.Builder::setResources)
          .with("label", TEXT, TracedStage::getLabel, TracedStage.Builder::setLabel)
          .with(
              "maxParallel", INT, TracedStage::getMaxParallel, TracedStage.Builder::setMaxParallel)
          .with("gang", FLAG, TracedStage::getGang, TracedStage.Builder::setGang)
          .with("after", INT, TracedStage::getAfter, TracedStage.Builder::setAfter)
          .with(
              "afterTasks",
              LONG,
              TracedStage::getAfterTasks,
              TracedStage.Builder::setAfterTasks,
              TracedStage::hasAfterTasks)
          .with("delayMs", LONG, TracedStage::getDelayMs, TracedStage.Builder::setDelayMs)
          .with(
              "needsOutput", FLAG, TracedStage::getNeedsOutput, TracedStage.Builder::setNeedsOutput)
          .with("startMs", LONG, TracedStage::getStartMs, TracedStage.Builder::setStartMs)
          .with(
              "reusesContainers",
              FLAG,
              TracedStage::getReusesContainers,
              TracedStage.Builder::setReusesContainers)
          .with(
              "runsInMaster",
              FLAG,
              TracedStage::getRunsInMaster,
              TracedStage.Builder::setRunsInMaster)
          .with(
              "headStartMs", LONG, TracedStage::getHeadStartMs, TracedStage.Builder::setHeadStartMs)
          .with(
              "peakMemoryMb",
              LONG,
              TracedStage::getPeakMemoryMb,
              TracedStage.Builder::setPeakMemoryMb)
          .with(
              "rightSizeMb", LONG, TracedStage::getRightSizeMb, TracedStage.Builder::setRightSizeMb)
          .with(
              "tasks", listOf(TASKS), TracedStage::getTasksList, TracedStage.Builder::addAllTasks);

  static final JsonCodec.Fields<TraceHeader, TraceHeader.Builder> HEADER =
      new JsonCodec.Fields<>(TraceHeader::newBuilder, TraceHeader.Builder::build)
          .with("nodes", listOf(NODES), TraceHeader::getNodesList, TraceHeader.Builder::addAllNodes)
          .with(
              "sharedLabels",
              listOf(TEXT),
              TraceHeader::getSharedLabelsList,
              TraceHeader.Builder::addAllSharedLabels);

  static final JsonCodec.Fields<TracedApplication, TracedApplication.Builder> APPLICATION =
      new JsonCodec.Fields<>(TracedApplication::newBuilder, TracedApplication.Builder::build)
          .with("id", TEXT, TracedApplication::getId, TracedApplication.Builder::setId)
          .with("name", TEXT, TracedApplication::getName, TracedApplication.Builder::setName)
          .with("type", TEXT, TracedApplication::getType, TracedApplication.Builder::setType)
          .with("user", TEXT, TracedApplication::getUser, TracedApplication.Builder::setUser)
          .with(
              "groups",
              listOf(TEXT),
              TracedApplication::getGroupsList,
              TracedApplication.Builder::addAllGroups)
          .with(
              "administrator",
              FLAG,
              TracedApplication::getAdministrator,
              TracedApplication.Builder::setAdministrator)
          .with(
              "submittedAtMs",
              LONG,
              TracedApplication::getSubmittedAtMs,
              TracedApplication.Builder::setSubmittedAtMs)
          .with("queue", TEXT, TracedApplication::getQueue, TracedApplication.Builder::setQueue)
          .with(
              "priority",
              INT,
              TracedApplication::getPriority,
              TracedApplication.Builder::setPriority)
          .with(
              "waitsForCapacity",
              FLAG,
              TracedApplication::getWaitsForCapacity,
              TracedApplication.Builder::setWaitsForCapacity)
          .with(
              "resizable",
              FLAG,
              TracedApplication::getResizable,
              TracedApplication.Builder::setResizable)
          .with("failed", FLAG, TracedApplication::getFailed, TracedApplication.Builder::setFailed)
          .with(
              "master",
              MASTER,
              TracedApplication::getMaster,
              TracedApplication.Builder::setMaster,
              TracedApplication::hasMaster)
          .with(
              "stages",
              listOf(STAGE),
              TracedApplication::getStagesList,
              TracedApplication.Builder::addAllStages);

  private TraceJson() {}
}
