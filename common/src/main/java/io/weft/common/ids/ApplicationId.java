package io.weft.common.ids;

import io.weft.proto.ApplicationIdProto;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names an application, as YARN does. Ids sort in the order they were issued. */
public record ApplicationId(long clusterTimestamp, int sequence)
    implements Comparable<ApplicationId> {
  private static final Pattern PRINTED = Pattern.compile("application_(\\d{1,18})_(\\d{1,9})");

  public static ApplicationId parse(String text) {
    Matcher parts =
        IdText.match(PRINTED, text, "an application id", "application_1700000000000_0001");
    return new ApplicationId(Long.parseLong(parts.group(1)), Integer.parseInt(parts.group(2)));
  }

  public static ApplicationId from(ApplicationIdProto proto) {
    return new ApplicationId(proto.getClusterTimestamp(), proto.getSequence());
  }

  public ApplicationIdProto toProto() {
    return ApplicationIdProto.newBuilder()
        .setClusterTimestamp(clusterTimestamp)
        .setSequence(sequence)
        .build();
  }

  public AttemptId attempt(int number) {
    return new AttemptId(this, number);
  }

  /** The part that the ids of the application's attempts and containers repeat. */
  String stem() {
    return clusterTimestamp + "_" + IdText.padded(sequence, 4);
  }

  @Override
  public int compareTo(ApplicationId other) {
    int byCluster = Long.compare(clusterTimestamp, other.clusterTimestamp);
    return byCluster != 0 ? byCluster : Integer.compare(sequence, other.sequence);
  }

  @Override
  public String toString() {
    return "application_" + stem();
  }
}
