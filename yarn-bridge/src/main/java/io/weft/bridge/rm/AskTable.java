package io.weft.bridge.rm;

import io.weft.bridge.records.YarnIds;
import io.weft.bridge.records.YarnResources;
import io.weft.common.errors.WeftException;
import io.weft.proto.Ask;
import io.weft.proto.ErrorCode;
import io.weft.proto.Grant;
import io.weft.proto.RefusedAsk;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/**
 * What one ApplicationMaster still wants. YARN's masters send only the rows that changed, one for
 * each host, rack and "*", and leave it to the other side to count grants off. weft takes each ask
 * whole, so the rows are kept here.
 */
final class AskTable {
  private static final int MAX_ROWS = 200_000;
  private static final int MAX_PLACE_CHARS = 255;

  private record Key(int priority, long requestId) {}

  private final Map<Key, Ask.Builder> asks = new HashMap<>();
  private final Set<Key> changed = new LinkedHashSet<>();
  private final String defaultLabel;
  private int rows;

  /** The label is the application's, for the rows that name none. */
  AskTable(String defaultLabel) {
    this.defaultLabel = defaultLabel;
  }

  void update(List<ResourceRequest> news) {
    if (rows + news.stream().filter(row -> row.getNumContainers() > 0).count() > MAX_ROWS) {
      throw invalid("An application may have " + MAX_ROWS + " resource requests at a time.");
    }
    news.forEach(AskTable::requireValid);
    // A row that withdraws one size must not undo another's in the same batch.
    news.stream()
        .sorted(Comparator.comparingInt(ResourceRequest::getNumContainers))
        .forEach(this::update);
  }

  /** Every ask that has changed since {@link #sent}. */
  List<Ask> unsent() {
    return changed.stream().map(key -> asks.getOrDefault(key, withdrawn(key)).build()).toList();
  }

  void sent() {
    List.copyOf(changed).forEach(this::forgetIfMet);
    changed.clear();
  }

  void granted(Grant grant) {
    Key key = new Key(grant.getPriority(), grant.getRequestId());
    Ask.Builder ask = asks.get(key);
    if (ask != null) {
      String host = grant.getNode().getId().getHost();
      String rack = grant.getNode().getRack();
      setHost(ask, host, ask.getHostsOrDefault(host, 0) - 1);
      setRack(ask, rack, ask.getRacksOrDefault(rack, 0) - 1);
      ask.setCount(Math.max(0, ask.getCount() - 1));
      forgetIfMet(key);
    }
  }

  /** The master never hears of this grant, so it must be asked for again. */
  void declined(Grant grant) {
    changed.add(new Key(grant.getPriority(), grant.getRequestId()));
  }

  void refused(RefusedAsk refusal) {
    forget(new Key(refusal.getPriority(), refusal.getRequestId()));
  }

  private void update(ResourceRequest row) {
    Key key = new Key(row.getPriority().getPriority(), row.getAllocationRequestId());
    if (!asks.containsKey(key)) {
      rows++;
    }
    Ask.Builder ask = asks.computeIfAbsent(key, AskTable::withdrawn);
    String place = row.getResourceName();
    if (ResourceRequest.isAnyLocation(place)) {
      ask.setCount(Math.max(0, row.getNumContainers()))
          .setResources(YarnResources.fromYarn(row.getCapability()))
          .setStrictLocality(!row.getRelaxLocality())
          .setLabel(Objects.requireNonNullElse(row.getNodeLabelExpression(), defaultLabel).strip());
    } else if (place.startsWith("/")) {
      // A rack that does not relax is there only because one of its hosts is wanted.
      setRack(ask, place, row.getRelaxLocality() ? row.getNumContainers() : 0);
    } else {
      setHost(ask, place, row.getNumContainers());
    }
    changed.add(key);
  }

  private void setHost(Ask.Builder ask, String host, int count) {
    rows -= ask.getHostsCount();
    rows += (count > 0 ? ask.putHosts(host, count) : ask.removeHosts(host)).getHostsCount();
  }

  private void setRack(Ask.Builder ask, String rack, int count) {
    rows -= ask.getRacksCount();
    rows += (count > 0 ? ask.putRacks(rack, count) : ask.removeRacks(rack)).getRacksCount();
  }

  private void forgetIfMet(Key key) {
    if (asks.getOrDefault(key, withdrawn(key)).getCount() == 0) {
      forget(key);
    }
  }

  private void forget(Key key) {
    Ask.Builder ask = asks.remove(key);
    if (ask != null) {
      rows -= 1 + ask.getHostsCount() + ask.getRacksCount();
    }
  }

  private static Ask.Builder withdrawn(Key key) {
    return Ask.newBuilder().setPriority(key.priority()).setRequestId(key.requestId());
  }

  private static void requireValid(ResourceRequest row) {
    YarnIds.required(row.getPriority(), "a priority");
    YarnIds.required(row.getCapability(), "a container's size");
    if (YarnIds.required(row.getResourceName(), "a host, a rack or *").length() > MAX_PLACE_CHARS) {
      throw invalid("The name of a host or rack may have " + MAX_PLACE_CHARS + " characters.");
    }
  }

  private static WeftException invalid(String message) {
    return new WeftException(ErrorCode.INVALID_RESOURCE_REQUEST, message);
  }
}
