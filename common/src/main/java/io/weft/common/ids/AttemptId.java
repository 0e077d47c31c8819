package io.weft.common.ids;

import io.weft.proto.AttemptIdProto;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names one run of an application's ApplicationMaster. Numbers are consecutive from 1. */
public record AttemptId(ApplicationId application, int number) implements Comparable<AttemptId> {
  private static final Pattern PRINTED =
      Pattern.compile("appattempt_(\\d{1,18})_(\\d{1,9})_(\\d{1,9})");

  public static AttemptId parse(String text) {
    Matcher parts =
        IdText.match(PRINTED, text, "an attempt id", "appattempt_1700000000000_0001_000001");
    return new ApplicationId(Long.parseLong(parts.group(1)), Integer.parseInt(parts.group(2)))
        .attempt(Integer.parseInt(parts.group(3)));
  }

  public static AttemptId from(AttemptIdProto proto) {
    return new AttemptId(ApplicationId.from(proto.getApplication()), proto.getNumber());
  }

  public AttemptIdProto toProto() {
    return AttemptIdProto.newBuilder()
        .setApplication(application.toProto())
        .setNumber(number)
        .build();
  }

  @Override
  public int compareTo(AttemptId other) {
    int byApplication = application.compareTo(other.application);
    return byApplication != 0 ? byApplication : Integer.compare(number, other.number);
  }

  @Override
  public String toString() {
    return "appattempt_" + application.stem() + "_" + IdText.padded(number, 6);
  }
}
