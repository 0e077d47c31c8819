package io.weft.rm.usage;

import io.weft.common.resources.Resources;
import io.weft.proto.ContainerKind;
import io.weft.proto.ResourcesProto;
import io.weft.proto.UsageAmounts;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One application's containers, told apart by no more than their grants say. */
final class ContainerKinds {
  private static final int MAX_KINDS = 32;

  /** An ask may name any number of resources, and a summary must stay small. */
  private static final int MAX_SIZE_BYTES = 512;

  /** A kind, while it is being counted. */
  record Tally(ContainerKind.Builder kind, UsageAmounts.Builder amounts) {
    Tally(ContainerKind.Builder kind) {
      this(kind, kind.getAmounts().toBuilder());
    }
  }

  private record Identity(boolean master, int priority, Resources size) {}

  private static final Identity OTHERS = new Identity(false, 0, Resources.NONE);

  private final Map<Identity, Tally> kinds = new LinkedHashMap<>();

  ContainerKinds(List<ContainerKind> stored) {
    for (ContainerKind kind : stored) {
      kinds.put(
          new Identity(kind.getMaster(), kind.getPriority(), Resources.from(kind.getGranted())),
          new Tally(kind.toBuilder()));
    }
  }

  Tally of(boolean master, int priority, Resources size) {
    Identity identity = new Identity(master, priority, size);
    Tally known = kinds.get(identity);
    if (known != null) {
      return known;
    }
    ResourcesProto granted = size.toProto();
    if (size.isNone()
        || kinds.size() >= MAX_KINDS
        || granted.getSerializedSize() > MAX_SIZE_BYTES) {
      return kinds.computeIfAbsent(
          OTHERS, unused -> new Tally(ContainerKind.newBuilder().setOthers(true)));
    }
    Tally tally =
        new Tally(
            ContainerKind.newBuilder().setMaster(master).setPriority(priority).setGranted(granted));
    kinds.put(identity, tally);
    return tally;
  }

  void asked(int priority, Resources asked, Resources granted) {
    ContainerKind.Builder kind = of(/* master= */ false, priority, granted).kind();
    if (!kind.getOthers()) {
      kind.setAsked(asked.toProto());
    }
  }

  List<ContainerKind> toProto() {
    return kinds.values().stream()
        .map(tally -> tally.kind().setAmounts(tally.amounts()).build())
        .toList();
  }
}
