package io.weft.common.containers;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name of a log that was taken from a running container. A container may write the same file
 * again and again, so each roll has a folder, as in {@code rolled-20300131T170000.000Z/app.log}.
 *
 * @param file what the container called it
 */
public record RolledLog(long rolledAtMs, String file) {
  private static final Pattern NAME = Pattern.compile("rolled-(\\d{8}T\\d{6}\\.\\d{3}Z)/([^/]+)");
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** Empty for a log that has not been rolled. */
  public static Optional<RolledLog> parse(String name) {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    try {
      long atMs = TIME.parse(parts.group(1), Instant::from).toEpochMilli();
      return Optional.of(new RolledLog(atMs, parts.group(2)));
    } catch (DateTimeParseException containersOwnFolder) {
      return Optional.empty();
    }
  }

  public static boolean isRolled(String name) {
    return parse(name).isPresent();
  }

  /** What its container called the log, whether it has been rolled or not. */
  public static String plainName(String name) {
    return parse(name).map(RolledLog::file).orElse(name);
  }

  /** Puts a container's logs in order: the oldest roll first, and last what has not been rolled. */
  public static long order(String name) {
    return parse(name).map(RolledLog::rolledAtMs).orElse(Long.MAX_VALUE);
  }

  public static String folder(long rolledAtMs) {
    return "rolled-" + TIME.format(Instant.ofEpochMilli(rolledAtMs));
  }

  public String name() {
    return folder(rolledAtMs) + "/" + file;
  }
}
