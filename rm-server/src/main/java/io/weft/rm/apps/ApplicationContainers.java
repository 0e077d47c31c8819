package io.weft.rm.apps;

import io.weft.common.collect.HandleList;
import io.weft.common.ids.NodeId;
import io.weft.common.resources.Resources;
import io.weft.proto.ContainerReport;
import io.weft.rm.containers.Container;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The containers that one application holds, and the nodes that it has run on. */
final class ApplicationContainers {
  private final HandleList<Container> containers = new HandleList<>();
  private final Set<NodeId> nodes = new LinkedHashSet<>();
  private Resources allocated = Resources.NONE;

  HandleList.Handle<Container> add(Container container) {
    allocated = allocated.plus(container.resources());
    return containers.append(container);
  }

  void exited(Container container) {
    allocated = allocated.minus(container.resources());
  }

  void rebooked(Container container, Resources before) {
    allocated = allocated.minus(before).plus(container.resources());
  }

  void ranOn(NodeId node) {
    nodes.add(node);
  }

  /** Those that may have its files or logs. */
  Set<NodeId> nodes() {
    return Collections.unmodifiableSet(nodes);
  }

  /** All its containers but the ApplicationMasters'. */
  List<Container> workers() {
    return containers.stream().filter(container -> !container.isMaster()).toList();
  }

  List<ContainerReport> reports() {
    return containers.stream().map(Container::report).toList();
  }

  int count() {
    return containers.size();
  }

  Resources allocated() {
    return allocated;
  }
}
