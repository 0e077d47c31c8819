package io.weft.rm.store;

import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.NodeId;
import io.weft.proto.StoredRecord;
import java.util.HexFormat;

/** A record's name follows from what it describes. */
public final class RecordNames {
  static final String KEYS = "keys";
  static final String SPARE_KEYS = "keys-spare";

  private RecordNames() {}

  public static String of(StoredRecord record) {
    return switch (record.getKindCase()) {
      case APPLICATION ->
          ApplicationId.from(record.getApplication().getSubmission().getId()).toString();
      case SPARE_APPLICATION ->
          "spare_" + ApplicationId.from(record.getSpareApplication().getSubmission().getId());
      case QUEUE_EDITS -> "queue-edits";
      case NODE_SETTINGS -> "node_" + record.getNodeSettings().getName();
      case NODE -> "member_" + NodeId.from(record.getNode().getId());
      case DRAIN -> "drain";
      case SHARED_LABELS -> "shared-labels";
      case SESSIONS -> "sessions_" + record.getSessions().getUser();
      case DELEGATION_TOKEN ->
          "delegation_" + HexFormat.of().toHexDigits(record.getDelegationToken().getId());
      case USAGE ->
          "usage"
              + record.getUsage().getVersion()
              + "_"
              + ApplicationId.from(record.getUsage().getSummary().getId());
      case USAGE_DAY ->
          "usage-day" + record.getUsageDay().getVersion() + "_" + record.getUsageDay().getDay();
      case SUMMARY_BLOCK ->
          "summaries"
              + record.getSummaryBlock().getVersion()
              + "_"
              + record.getSummaryBlock().getNumber();
      case KEYS -> KEYS;
      case SPARE_KEYS -> SPARE_KEYS;
      case KIND_NOT_SET -> throw new IllegalArgumentException("The record is empty");
    };
  }
}
