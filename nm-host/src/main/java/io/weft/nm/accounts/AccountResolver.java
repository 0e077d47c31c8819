package io.weft.nm.accounts;

import com.google.common.base.Splitter;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.errorprone.annotations.FormatMethod;
import io.weft.common.config.Settings;
import io.weft.common.errors.WeftException;
import io.weft.common.rpc.ListeningSockets;
import io.weft.common.security.UserNames;
import io.weft.nm.system.KernelFiles;
import io.weft.nm.system.SystemPrograms;
import io.weft.proto.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which account acts for a user. Looking one up may block. */
public final class AccountResolver {
  private static final Duration LOOKUP_LIMIT = Duration.ofSeconds(30);
  private static final String NOBODY = "nobody";
  private static final long CAP_DAC_READ_SEARCH = 1L << 2;

  private final Cache<String, UnixAccount> known =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();
  private final boolean allowRoot;
  private final boolean shareAccount;
  private final int lowestUserId;
  private final Optional<String> servicesAccount;
  private volatile @Nullable UnixAccount forServices;

  public AccountResolver(Settings settings) {
    this.allowRoot = settings.get(AccountKeys.ALLOW_ROOT);
    this.shareAccount = settings.get(AccountKeys.SHARE_ACCOUNT);
    this.lowestUserId = settings.get(AccountKeys.LOWEST_USER_ID);
    this.servicesAccount = settings.get(AccountKeys.SERVICES_ACCOUNT);
  }

  /**
   * The account that runs this user's containers, and touches their files.
   *
   * @throws WeftException {@code ACCESS_DENIED} if there is none that may
   */
  public UnixAccount actingFor(String user) throws IOException {
    UnixAccount account =
        shareAccount || user.equals(UnixAccount.OWN.name()) ? UnixAccount.OWN : other(user);
    boolean privileged =
        account.isRoot()
            || (!account.isOwn()
                && (account.uid() < lowestUserId
                    || account.name().equals(NOBODY)
                    || servicesAccount.equals(Optional.of(account.name()))));
    if (privileged && !allowRoot) {
      throw refusal(
          "This node runs no container as '%s', which is root or a system account. Submit as an"
              + " ordinary user, or set %s on a single-user cluster.",
          account.name(), AccountKeys.ALLOW_ROOT.name());
    }
    return account;
  }

  /** Whether the account that acts for this user listens on the port, and no other does. */
  public boolean listensAlone(String user, int port) throws IOException {
    return ListeningSockets.listenersOn(port).equals(Set.of(actingFor(user).uid()));
  }

  /** Whether one account acts for all users. */
  public boolean isShared() {
    return shareAccount;
  }

  /** Whether each user's containers run under an account of that user's name. */
  public boolean keepsUsersApart() {
    return UnixAccount.OWN.isRoot() && !shareAccount;
  }

  /** The account of auxiliary services' processes. It is never root. */
  public UnixAccount forServices() throws IOException {
    UnixAccount account = forServices;
    if (account == null) {
      account = UnixAccount.OWN.isRoot() ? findServicesAccount() : UnixAccount.OWN;
      forServices = account;
    }
    return account;
  }

  /**
   * Where all containers run as root, as under {@code sudo weft dev}, the node's files may lie in
   * root's closed home. Services may then read and search every folder, if this process may.
   *
   * @param closedToOthers whether no other account could reach what it needs to run a container
   */
  public List<String> commandPrefixForServices(boolean closedToOthers) throws IOException {
    List<String> prefix = new ArrayList<>(forServices().commandPrefix());
    if (UnixAccount.OWN.isRoot() && (shareAccount || closedToOthers) && mayReadEverything()) {
      prefix.addAll(
          List.of(
              "--securebits=+no_setuid_fixup",
              "--inh-caps=+dac_read_search",
              "--ambient-caps=+dac_read_search"));
    }
    return prefix;
  }

  /** An account with only the rights that everyone has, if this node can take one on. */
  public Optional<UnixAccount> nobody() throws IOException {
    return UnixAccount.OWN.isRoot() ? lookUp(NOBODY) : Optional.empty();
  }

  public UnixAccount ownerOf(Path path) throws IOException {
    long uid = OwnedFiles.ownerId(path);
    if (uid == UnixAccount.OWN.uid()) {
      return UnixAccount.OWN;
    }
    // The account may have been deleted since, and its files must still go.
    long gid =
        Integer.toUnsignedLong(
            (int) Files.getAttribute(path, "unix:gid", LinkOption.NOFOLLOW_LINKS));
    return lookUp(Long.toString(uid))
        .orElseGet(() -> new UnixAccount(Long.toString(uid), uid, gid, List.of(gid), "/"));
  }

  private static boolean mayReadEverything() {
    List<String> status = KernelFiles.words(KernelFiles.read(Path.of("/proc/self/status")));
    String capabilities = status.get(status.indexOf("CapEff:") + 1);
    return (Long.parseUnsignedLong(capabilities, 16) & CAP_DAC_READ_SEARCH) != 0;
  }

  private UnixAccount findServicesAccount() throws IOException {
    String remedy =
        " Set %s to an account of their own.".formatted(AccountKeys.SERVICES_ACCOUNT.name());
    if (servicesAccount.isPresent()) {
      // The node fetches public files as nobody, who must not be able to read applications' files.
      return lookUp(servicesAccount.get())
          .filter(
              account -> !account.isRoot() && account.gid() != 0 && !account.name().equals(NOBODY))
          .orElseThrow(
              () ->
                  refusal(
                      "Auxiliary services cannot run as '%s', which is root, nobody or no account.%s",
                      servicesAccount.get(), remedy));
    }
    long id = AccountKeys.UNUSED_ID;
    for (String database : List.of("passwd", "group")) {
      if (SystemPrograms.run(List.of("getent", database, Long.toString(id)), LOOKUP_LIMIT)
              .exitCode()
          == 0) {
        throw refusal(
            "Auxiliary services would run under the id %d, which is in use.%s", id, remedy);
      }
    }
    return new UnixAccount(Long.toString(id), id, id, List.of(id), "/");
  }

  private UnixAccount other(String user) throws IOException {
    if (!UnixAccount.OWN.isRoot()) {
      throw refusal(
          "This node runs as '%s', so it cannot keep users apart and does not serve '%s'. Run it as"
              + " root, or set %s if all users trust each other.",
          UnixAccount.OWN.name(), user, AccountKeys.SHARE_ACCOUNT.name());
    }
    // getent would take a name made of digits for somebody else's id.
    return lookUp(UserNames.requirePlain(user))
        .filter(account -> account.name().equals(user))
        .orElseThrow(
            () ->
                refusal(
                    "This node has no account named '%s'. Create it on every node, or set %s if all"
                        + " users trust each other.",
                    user, AccountKeys.SHARE_ACCOUNT.name()));
  }

  private Optional<UnixAccount> lookUp(String nameOrId) throws IOException {
    UnixAccount account = known.getIfPresent(nameOrId);
    if (account == null) {
      SystemPrograms.Result entry =
          SystemPrograms.run(List.of("getent", "passwd", nameOrId), LOOKUP_LIMIT);
      if (entry.exitCode() != 0) {
        return Optional.empty();
      }
      account = parse(Splitter.on(':').splitToList(entry.output()));
      known.put(nameOrId, account);
    }
    return Optional.of(account);
  }

  /** From the fields of passwd(5). */
  private static UnixAccount parse(List<String> fields) throws IOException {
    String name = fields.get(0);
    List<Long> groups =
        KernelFiles.words(SystemPrograms.output("id", "-G", "--", name)).stream()
            .map(Long::valueOf)
            .toList();
    return new UnixAccount(
        name, Long.parseLong(fields.get(2)), Long.parseLong(fields.get(3)), groups, fields.get(5));
  }

  @FormatMethod
  private static WeftException refusal(String format, Object... values) {
    return new WeftException(ErrorCode.ACCESS_DENIED, format.formatted(values));
  }
}
