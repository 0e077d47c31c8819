package io.weft.cli.local;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import io.weft.common.errors.WeftException;
import io.weft.common.ids.ApplicationId;
import io.weft.common.ids.AttemptId;
import io.weft.common.ids.ContainerId;
import io.weft.proto.ErrorCode;
import io.weft.sdk.client.WeftClient;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The end of an id, where no other application that the cluster remembers has that end. It is the
 * sequence number, and once there have been several leaders, some digits of the timestamp before
 * it.
 */
public final class ShortIds {
  private static final Pattern APPLICATION = Pattern.compile("(?:(\\d{1,18})_)?(\\d{1,9})");
  private static final Pattern ATTEMPT = Pattern.compile("([\\d_]+)_(\\d{1,9})");
  private static final Pattern CONTAINER = Pattern.compile("([\\d_]+)_(\\d{1,9})_(\\d{1,12})");
  private static final int LEAST_TIMESTAMP_DIGITS = 3;

  private final Supplier<List<Long>> timestamps;
  private final Predicate<ApplicationId> exists;

  ShortIds(Supplier<List<Long>> timestamps, Predicate<ApplicationId> exists) {
    this.timestamps = Suppliers.memoize(timestamps::get);
    this.exists = exists;
  }

  /** Asks nothing of the cluster until a short id is read or written. */
  public static ShortIds of(WeftClient client) {
    return new ShortIds(() -> client.statistics().getIdTimestampsList(), id -> exists(client, id));
  }

  public String shorten(ApplicationId id) {
    String own = Long.toString(id.clusterTimestamp());
    List<String> others =
        timestamps.get().stream().map(String::valueOf).filter(other -> !other.equals(own)).toList();
    String sequence = end(id, 1);
    if (others.isEmpty()) {
      return sequence;
    }
    return IntStream.range(LEAST_TIMESTAMP_DIGITS, own.length())
            .mapToObj(digits -> own.substring(own.length() - digits))
            .filter(tail -> others.stream().noneMatch(other -> other.endsWith(tail)))
            .findFirst()
            .orElse(own)
        + "_"
        + sequence;
  }

  public String shorten(AttemptId id) {
    return shorten(id.application()) + "_" + end(id, 1);
  }

  /** Counters begin again with each leader, so an id that needs its epoch stays whole. */
  public Function<ContainerId, String> shortenerAmong(Stream<ContainerId> containers) {
    Function<ContainerId, String> shortId = id -> shorten(id.application()) + "_" + end(id, 2);
    Map<String, Long> holders =
        containers.distinct().collect(Collectors.groupingBy(shortId, Collectors.counting()));
    return id ->
        holders.getOrDefault(shortId.apply(id), 0L) > 1 ? id.toString() : shortId.apply(id);
  }

  /** Reads an application's id, its end, or a MapReduce job's id. */
  public ApplicationId application(String text) {
    Matcher parts = APPLICATION.matcher(text.strip());
    if (!parts.matches()) {
      return ApplicationId.parse(text.strip().replaceFirst("^job_", "application_"));
    }
    String tail = Strings.nullToEmpty(parts.group(1));
    return only(
        text,
        ErrorCode.APPLICATION_NOT_FOUND,
        timestamps.get().stream()
            .filter(timestamp -> timestamp.toString().endsWith(tail))
            .map(timestamp -> new ApplicationId(timestamp, Integer.parseInt(parts.group(2))))
            .filter(exists));
  }

  public AttemptId attempt(String text) {
    Matcher parts = ATTEMPT.matcher(text.strip());
    return parts.matches()
        ? application(parts.group(1)).attempt(Integer.parseInt(parts.group(2)))
        : AttemptId.parse(text);
  }

  /** A short id is looked for among the containers that {@code known} gives for its application. */
  public ContainerId container(String text, Function<ApplicationId, Stream<ContainerId>> known) {
    Matcher parts = CONTAINER.matcher(text.strip());
    if (!parts.matches()) {
      return ContainerId.parse(text);
    }
    AttemptId attempt = application(parts.group(1)).attempt(Integer.parseInt(parts.group(2)));
    long counter = Long.parseLong(parts.group(3));
    return only(
        text,
        ErrorCode.CONTAINER_NOT_FOUND,
        known.apply(attempt.application()).filter(id -> isNumbered(id, attempt, counter)));
  }

  /** In a container's id the attempt's number has fewer digits than any sequence number. */
  public static boolean isContainer(String text) {
    return text.startsWith("container_") || text.matches("[\\d_]+_\\d{1,3}_\\d+");
  }

  /** An attempt's number has six digits, which tells its end from that of an application's id. */
  public static boolean isAttempt(String text) {
    return text.startsWith("appattempt_")
        || (text.matches("[\\d_]+_0\\d{5}") && !isContainer(text));
  }

  private static boolean isNumbered(ContainerId id, AttemptId attempt, long counter) {
    return id.counter() == counter && id.attempt().equals(attempt);
  }

  private static <T> T only(String text, ErrorCode ifNone, Stream<T> candidates) {
    List<T> matches = candidates.distinct().toList();
    if (matches.isEmpty()) {
      throw new WeftException(ifNone, "The cluster knows no id that ends in " + text + ".");
    }
    if (matches.size() > 1) {
      throw WeftException.invalidRequest(
          "'" + text + "' could be any of " + matches + ". Give more of the id.");
    }
    return matches.get(0);
  }

  private static String end(Object id, int parts) {
    List<String> all = Splitter.on('_').splitToList(id.toString());
    return String.join("_", all.subList(all.size() - parts, all.size()));
  }

  private static boolean exists(WeftClient client, ApplicationId id) {
    try {
      return client.report(id).hasId();
    } catch (WeftException failure) {
      if (failure.code() == ErrorCode.APPLICATION_NOT_FOUND) {
        return false;
      }
      throw failure;
    }
  }
}
