package io.weft.nm.accounts;

import io.weft.nm.system.KernelFiles;
import io.weft.proto.AccountRecord;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** An account of this machine. */
public record UnixAccount(String name, long uid, long gid, List<Long> groups, String home) {
  /** The account that this process runs as. */
  public static final UnixAccount OWN = own();

  private static UnixAccount own() {
    Path status = Path.of("/proc/self/status");
    return new UnixAccount(
        System.getProperty("user.name"),
        KernelFiles.field(status, "Uid:").orElseThrow(),
        KernelFiles.field(status, "Gid:").orElseThrow(),
        List.of(),
        System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
  }

  public static UnixAccount from(AccountRecord record) {
    return new UnixAccount(
        record.getName(),
        record.getUid(),
        record.getGid(),
        record.getGroupsList(),
        record.getHome());
  }

  public AccountRecord toProto() {
    return AccountRecord.newBuilder()
        .setName(name)
        .setUid(uid)
        .setGid(gid)
        .addAllGroups(groups)
        .setHome(home)
        .build();
  }

  public boolean isOwn() {
    return uid == OWN.uid;
  }

  public boolean isRoot() {
    return uid == 0;
  }

  /** The start of a command line that runs the rest as this account, with no way back. */
  public List<String> commandPrefix() {
    if (isOwn()) {
      return List.of("setpriv", "--no-new-privs");
    }
    return List.of(
        "setpriv",
        "--no-new-privs",
        "--reuid=" + uid,
        "--regid=" + gid,
        "--groups=" + groups.stream().map(String::valueOf).collect(Collectors.joining(",")));
  }
}
