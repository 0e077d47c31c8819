package io.weft.common.security;

import io.weft.common.errors.WeftException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cluster's root secret and, while that takes an older one's place, the older one too. The two
 * are unrelated random values. They are numbered from 1, and each has its own range of key
 * generations, so a token's key id says which secret it was made from.
 *
 * @param clusterId the fingerprint of the cluster's first secret
 */
public record RootSecrets(String clusterId, SigningKey newest, Optional<SigningKey> old) {
  private static final int GENERATIONS_PER_SECRET = 1_000_000;
  private static final int MAX_NUMBER = 2000;

  private static final String NAME = "weft-root-key";
  private static final String SECRET = "(\\p{XDigit}{" + 2 * SigningKey.SECRET_BYTES + "})";
  private static final Pattern FIRST = Pattern.compile(NAME + "1\\." + SECRET);

  /** The cluster's id, the newest secret's number, that secret, and perhaps the old one. */
  private static final Pattern LATER =
      Pattern.compile(
          NAME + "2\\.([0-9a-f]{12})\\.(\\d{1,4})\\." + SECRET + "(?:\\." + SECRET + ")?");

  private static final Pattern NEWER_VERSION = Pattern.compile(NAME + "([3-9]|[1-9]\\d+)\\.");

  /** Those of a cluster that still has its first secret. */
  public static RootSecrets of(SigningKey first) {
    return new RootSecrets(first.fingerprint(), first, Optional.empty());
  }

  /** Reads what {@link #encode} gave. */
  public static RootSecrets decode(String text, String origin) {
    Matcher first = FIRST.matcher(text);
    if (first.matches()) {
      return of(key(1, first.group(1)));
    }
    Matcher later = LATER.matcher(text);
    int number = later.matches() ? Integer.parseInt(later.group(2)) : 0;
    if (number > 1 && number <= MAX_NUMBER) {
      return new RootSecrets(
          later.group(1),
          key(number, later.group(3)),
          Optional.ofNullable(later.group(4)).map(hex -> key(number - 1, hex)));
    }
    throw WeftException.invalidConfiguration(
        NEWER_VERSION.matcher(text).lookingAt()
            ? origin + " is from a newer weft. Upgrade this one."
            : origin + " is damaged. Restore it from a backup.");
  }

  /** The number of the secret from which that generation's keys are derived. */
  public static int numberOf(int generation) {
    return (generation - 1) / GENERATIONS_PER_SECRET + 1;
  }

  /** The generation of that secret itself. */
  public static int firstGenerationOf(int number) {
    return (number - 1) * GENERATIONS_PER_SECRET + 1;
  }

  /** One line of text, which is secret. */
  public String encode() {
    String secrets = all().stream().map(RootSecrets::hex).collect(Collectors.joining("."));
    return number() == 1
        ? NAME + "1." + secrets
        : NAME + "2." + clusterId + "." + number() + "." + secrets;
  }

  /** That of the newest. */
  public int number() {
    return numberOf(newest.id());
  }

  /** The newest first. */
  public List<SigningKey> all() {
    return Stream.concat(Stream.of(newest), old.stream()).toList();
  }

  public Optional<SigningKey> numbered(int number) {
    return number == number() ? Optional.of(newest) : old.filter(key -> number == number() - 1);
  }

  /** The key of that generation, if its secret is one of these. */
  public Optional<SigningKey> generation(int generation) {
    return numbered(numberOf(generation)).map(secret -> secret.generation(generation));
  }

  /** With a new secret, and the newest so far as the old one. */
  public RootSecrets withNew() {
    if (number() == MAX_NUMBER) {
      throw WeftException.invalidRequest(
          "The cluster has had %d root secrets, which is its limit.".formatted(MAX_NUMBER));
    }
    SigningKey next = SigningKey.generate(firstGenerationOf(number() + 1));
    return new RootSecrets(clusterId, next, Optional.of(newest));
  }

  public RootSecrets withoutOld() {
    return new RootSecrets(clusterId, newest, Optional.empty());
  }

  /** Whether these are the same as the others, or have come from them by replacement. */
  public boolean follow(RootSecrets others) {
    return clusterId.equals(others.clusterId)
        && number() >= others.number()
        && numbered(others.number()).stream().allMatch(key -> hex(key).equals(hex(others.newest)));
  }

  /** Leaves the secrets out. */
  @Override
  public String toString() {
    return "secret %d (%s) of cluster %s".formatted(number(), newest.fingerprint(), clusterId);
  }

  private static SigningKey key(int number, String hex) {
    return new SigningKey(firstGenerationOf(number), HexFormat.of().parseHex(hex));
  }

  private static String hex(SigningKey key) {
    return HexFormat.of().formatHex(key.toProto().getSecret().toByteArray());
  }
}
