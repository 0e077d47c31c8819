package io.weft.cli.exec;

import com.google.protobuf.ByteString;
import io.weft.cli.local.ClusterSession;
import io.weft.cli.local.ShortIds;
import io.weft.common.containers.ContainerIndex;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.rpc.RpcErrors;
import io.weft.proto.ApplicationReport;
import io.weft.proto.ContainerReport;
import io.weft.proto.ErrorCode;
import io.weft.sdk.client.ApplicationLogs;
import io.weft.sdk.client.LogName;
import io.weft.sdk.client.Reports;
import io.weft.shell.MemberIndexes;
import io.weft.shell.client.ShellSubmissions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;

/** Finds the container that the words of {@code weft exec} before the command stand for. */
final class ContainerChooser {
  private static final String MASTER = "am";

  private final ClusterSession session;

  ContainerChooser(ClusterSession session) {
    this.session = session;
  }

  ContainerId choose(String target, Optional<String> member) {
    if (ShortIds.isContainer(target) && member.isEmpty()) {
      return session.ids().container(target, this::running);
    }
    ApplicationId id = session.ids().application(target);
    if (member.filter(ShortIds::isContainer).isPresent()) {
      ContainerId container = session.ids().container(member.get(), this::running);
      if (!container.application().equals(id)) {
        throw WeftException.invalidRequest(container + " is not a container of " + id + ".");
      }
      return container;
    }
    if (member.filter(word -> !word.matches(MASTER + "|\\d{1,9}")).isPresent()) {
      throw WeftException.invalidRequest(
          "'%s' is not a member's index, a container or '%s'. Put -- before the command."
              .formatted(member.get(), MASTER));
    }
    ApplicationReport report = session.client().report(id);
    if (Reports.isFinal(report)) {
      throw notFound(id + " has ended. 'weft logs' has its output.");
    }
    if (!report.hasMasterContainer() && !report.getUnmanaged()) {
      throw notFound(id + " has no container yet. 'weft why' says what it waits for.");
    }
    if (member.equals(Optional.of(MASTER))) {
      return ContainerId.from(report.getMasterContainer());
    }
    if (report.getType().equals(ShellSubmissions.TYPE)) {
      return member(report, member.map(Integer::valueOf));
    }
    List<ContainerId> all = running(id).toList();
    if (member.isPresent() || all.size() != 1) {
      throw WeftException.invalidRequest(
          ("%s is not a job of 'weft run', so name one of its containers, or '%s'."
                  + " 'weft container -list %1$s' shows them.")
              .formatted(id, MASTER));
    }
    return all.get(0);
  }

  /** Without an index, it is the first that runs. */
  private ContainerId member(ApplicationReport report, Optional<Integer> index) {
    ApplicationId id = ApplicationId.from(report.getId());
    List<ContainerId> running = running(id).toList();
    NavigableMap<Integer, ContainerId> members = new TreeMap<>();
    if (running.size() > 1) {
      entries(report).stream()
          .filter(entry -> running.contains(entry.container()))
          .forEach(entry -> members.put(entry.rank(), entry.container()));
    }
    if (members.isEmpty()) {
      throw notFound("No member of " + id + " is running. 'weft why' says what it waits for.");
    }
    ContainerId chosen = members.get(index.orElseGet(members::firstKey));
    if (chosen == null) {
      BitSet indexes = new BitSet();
      members.keySet().forEach(indexes::set);
      throw notFound(
          "Member %d of %s is not running. These are: %s."
              .formatted(index.orElseThrow(), id, MemberIndexes.format(indexes)));
    }
    return chosen;
  }

  private List<ContainerIndex.Entry> entries(ApplicationReport report) {
    ContainerId master = ContainerId.from(report.getMasterContainer());
    LogName index =
        new LogName(NodeId.from(report.getMasterNode()), master, ContainerIndex.FILE_NAME);
    List<ByteString> parts = new ArrayList<>();
    try (ApplicationLogs logs = session.client().logs(master.application())) {
      logs.read(index, 0, Long.MAX_VALUE, parts::add).join();
      return ContainerIndex.parse(ByteString.copyFrom(parts).toStringUtf8());
    } catch (CompletionException | IOException e) {
      String cause = e instanceof IOException ? e.getMessage() : RpcErrors.fromWire(e).getMessage();
      throw notFound("Cannot tell which member runs where, so name a container. " + cause);
    }
  }

  private Stream<ContainerId> running(ApplicationId id) {
    return session.client().containers(id).stream()
        .map(ContainerReport::getId)
        .map(ContainerId::from);
  }

  private static WeftException notFound(String message) {
    return new WeftException(ErrorCode.CONTAINER_NOT_FOUND, message);
  }
}
