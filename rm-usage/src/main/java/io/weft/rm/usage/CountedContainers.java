package io.weft.rm.usage;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.proto.ContainerRanges;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The containers of one application whose exits have been counted. Their numbers are consecutive,
 * so this takes room only for the gaps, which are the containers that still run.
 */
final class CountedContainers {
  /**
   * Past this the oldest are dropped, whose exits the nodes are the likeliest to have forgotten.
   */
  private static final int MAX_RANGES = 20_000;

  private final RangeSet<ContainerId> ranges = TreeRangeSet.create();

  CountedContainers(ApplicationId application, List<ContainerRanges> stored) {
    for (ContainerRanges ofAttempt : stored) {
      AttemptId attempt = application.attempt(ofAttempt.getAttempt());
      long end = 0;
      for (int step = 0; step < ofAttempt.getStepsCount(); step += 2) {
        long start = end + ofAttempt.getSteps(step);
        end = start + ofAttempt.getSteps(step + 1);
        ranges.add(
            Range.closedOpen(new ContainerId(attempt, start), new ContainerId(attempt, end)));
      }
    }
  }

  boolean contains(ContainerId id) {
    return ranges.contains(id);
  }

  void add(ContainerId id) {
    ranges.add(Range.closedOpen(id, new ContainerId(id.attempt(), id.number() + 1)));
    if (ranges.asRanges().size() > MAX_RANGES) {
      ranges.remove(ranges.asRanges().iterator().next());
    }
  }

  List<ContainerRanges> toProto() {
    Map<Integer, ContainerRanges.Builder> byAttempt = new TreeMap<>();
    long end = 0;
    for (Range<ContainerId> range : ranges.asRanges()) {
      ContainerId first = range.lowerEndpoint();
      ContainerRanges.Builder ofAttempt =
          byAttempt.computeIfAbsent(
              first.attempt().number(), number -> ContainerRanges.newBuilder().setAttempt(number));
      ofAttempt.addSteps(first.number() - (ofAttempt.getStepsCount() == 0 ? 0 : end));
      end = range.upperEndpoint().number();
      ofAttempt.addSteps(end - first.number());
    }
    return byAttempt.values().stream().map(ContainerRanges.Builder::build).toList();
  }
}
