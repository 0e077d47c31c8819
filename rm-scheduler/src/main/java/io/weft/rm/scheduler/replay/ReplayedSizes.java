package io.weft.rm.scheduler.replay;

import io.weft.common.resources.RecurringWork;
import io.weft.common.resources.RightSize;
import io.weft.proto.TracedApplication;
import io.weft.proto.TracedStage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Gives recurring work its right sizes, going by the runs that have ended in the replay so far. */
final class ReplayedSizes {

  private record Kind(RecurringWork work, String stage) {}

  private final Map<Kind, List<RightSize.Run>> histories = new HashMap<>();

  TracedApplication applyTo(TracedApplication application) {
    TracedApplication.Builder resized = application.toBuilder().clearStages();
    for (TracedStage stage : application.getStagesList()) {
      long memoryMb = memoryMbOf(application, stage);
      resized.addStages(
          stage.toBuilder().setResources(stage.getResources().toBuilder().setMemoryMb(memoryMb)));
    }
    return resized.build();
  }

  /** A stage that would not have fitted runs at the size that it asked for. */
  private long memoryMbOf(TracedApplication application, TracedStage stage) {
    if (stage.getRightSizeMb() > 0) {
      return stage.getRightSizeMb();
    }
    long askedMb = stage.getResources().getMemoryMb();
    if (!application.getResizable()) {
      return askedMb;
    }
    return RightSize.of(askedMb, historyOf(application, stage))
        .map(RightSize::memoryMb)
        .filter(rightMb -> rightMb < askedMb && rightMb >= stage.getPeakMemoryMb())
        .orElse(askedMb);
  }

  /** Takes it as it was recorded. */
  void learnFrom(TracedApplication application) {
    if (!application.getResizable() || application.getFailed()) {
      return;
    }
    for (TracedStage stage : application.getStagesList()) {
      if (stage.getPeakMemoryMb() > 0) {
        long askedMb = stage.getResources().getMemoryMb();
        List<RightSize.Run> history = historyOf(application, stage);
        history.add(
            new RightSize.Run(
                askedMb, askedMb, stage.getPeakMemoryMb(), RightSize.Result.SUCCEEDED));
        history.subList(0, Math.max(0, history.size() - RightSize.RUNS)).clear();
      }
    }
  }

  private List<RightSize.Run> historyOf(TracedApplication application, TracedStage stage) {
    RecurringWork work =
        RecurringWork.of(application.getUser(), application.getType(), application.getName());
    return histories.computeIfAbsent(new Kind(work, stage.getName()), kind -> new ArrayList<>());
  }
}
