package io.weft.nm.isolation;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.common.graph.Traverser;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.ProcessStatus;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds a command's processes where no cgroup holds just those: the ones in its session, those that
 * carry one variable of its environment, those seen before, and all their descendants.
 */
public final class ProcessTree {
  private final ProcessStatus leader;
  private final boolean trustSession;
  private final String mark;
  private Map<Long, ProcessStatus> seen = Map.of();

  /** The session is not to be trusted if the leader's id may have passed to a stranger since. */
  public ProcessTree(ProcessStatus leader, boolean trustSession, String variable, Object value) {
    this.leader = leader;
    this.trustSession = trustSession;
    this.mark = new String((variable + "=" + value + "\0").getBytes(UTF_8), ISO_8859_1);
  }

  public synchronized Set<Long> processes() {
    List<ProcessStatus> candidates =
        ProcessHandle.allProcesses()
            .flatMap(process -> ProcessStatus.of(process.pid()).stream())
            .filter(process -> !process.isZombie() && process.startTicks() >= leader.startTicks())
            .toList();
    Map<Long, List<ProcessStatus>> children =
        candidates.stream().collect(Collectors.groupingBy(ProcessStatus::parent));
    Iterable<ProcessStatus> found =
        Traverser.<ProcessStatus>forGraph(parent -> children.getOrDefault(parent.pid(), List.of()))
            .breadthFirst(candidates.stream().filter(this::belongs).toList());
    seen = Maps.uniqueIndex(found, ProcessStatus::pid);
    return seen.keySet();
  }

  private boolean belongs(ProcessStatus process) {
    ProcessStatus earlier = process.pid() == leader.pid() ? leader : seen.get(process.pid());
    return (earlier != null && earlier.startTicks() == process.startTicks())
        || (trustSession && process.session() == leader.pid())
        || KernelFiles.read(ProcessStatus.file(process.pid(), "environ")).contains(mark);
  }
}
