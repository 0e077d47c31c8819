package io.weft.shell.master;

import io.weft.common.resources.MemoryGrowth;
import io.weft.common.resources.MemoryShortage;
import io.weft.proto.LaunchSpec;
import io.weft.proto.MemorySettings;
import io.weft.proto.SizedKind;
import io.weft.proto.Sizing;
import io.weft.proto.shell.JournalEntry;
import io.weft.proto.shell.ShellJob;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** How {@link MemoryGrowth} applies to the members of a job. */
final class MemberMemory {
  private MemberMemory() {}

  /** With the sizes that the ResourceManager chose. One of the first release chooses none. */
  static ShellJob sized(ShellJob job, Sizing chosen) {
    if (chosen.getKindsCount() == 0) {
      return job;
    }
    SizedKind members = chosen.getKinds(0);
    ShellJob.Builder sized = job.toBuilder().setStartMemoryMb(members.getGivenMb());
    if (chosen.getMode() == Sizing.Mode.OPEN_ENDED) {
      sized.setResources(job.getResources().toBuilder().setMemoryMb(members.getAskedMb()));
    }
    return sized.build();
  }

  /** Without retries, a member gets no more than was asked for. */
  static MemoryGrowth growthOf(ShellJob job) {
    long askedMb = job.getResources().getMemoryMb();
    LaunchSpec launch = job.getLaunch();
    boolean fixesHeap =
        Stream.of(
                launch.getArgv().getValuesList(),
                launch.getEnvironmentMap().values(),
                List.of(launch.getShell()))
            .flatMap(Collection::stream)
            .anyMatch(MemoryShortage::fixesHeap);
    return new MemoryGrowth(
        job.getStartMemoryMb() > 0 ? job.getStartMemoryMb() : askedMb,
        askedMb,
        MemorySettings.newBuilder()
            .setGrows(job.getRetries() > 0)
            .setSizeSetting(
                job.getRetries() > 0 ? "--memory" : "--memory, let it grow with --retries")
            .setHeapSetting(fixesHeap ? "the command" : "")
            .build());
  }

  /** The answer goes into the journal, since the limits may be others when that is replayed. */
  static void judge(JournalEntry.Ended.Builder ended, long containerMb, MemoryGrowth growth) {
    if (!ended.getTimedOut()) {
      MemoryShortage.of(ended.getExit())
          .ifPresent(
              shortage ->
                  growth
                      .after(shortage, containerMb)
                      .ifPresentOrElse(
                          ended::setNextMemoryMb,
                          () ->
                              ended.setMemoryAdvice(growth.adviceAtLimit(shortage, containerMb))));
    }
  }
}
