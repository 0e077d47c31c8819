package io.weft.nm;

import static io.weft.nm.rig.Checks.runs;
import static io.weft.nm.rig.Sources.resource;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.weft.common.testing.Prerequisites;
import io.weft.common.testing.TemporaryAccount;
import io.weft.nm.rig.Checks;
import io.weft.nm.rig.LoneNode;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.SharedClasses;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestCommand;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.LocalResource;
import io.weft.proto.TerminalSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A node that runs as root, and two real accounts. */
@ExtendWith(SharedClasses.class)
class UsersTest extends OnANode {
  private static final Map<String, String> NO_ROOT = Map.of("weft.nodemanager.allow-root", "false");
  private static TemporaryAccount ann;
  private static TemporaryAccount bob;

  @BeforeAll
  static void createAccounts() throws IOException {
    Prerequisites.requireRoot();
    ann = TemporaryAccount.create();
    bob = TemporaryAccount.create();
  }

  @AfterAll
  static void removeAccounts() throws IOException {
    try (TemporaryAccount first = ann;
        TemporaryAccount second = bob) {}
  }

  @Test
  void neitherUserCanReadTheOthersFilesOrSignalTheirProcesses() throws IOException {
    start(NO_ROOT);
    Path privateFile = Files.writeString(file("anns"), "hush");
    Sources.run(rig.folder(), "chown " + ann.name() + " anns; chmod 600 anns");
    TestApplication anns = rig.application(ann.name());
    TestContainer victim =
        anns.start(
            shell(
                    "cat anns | tee file >$LOCAL_DIRS/file; echo $$ $PWD/file $LOCAL_DIRS/file"
                        + " $LOG_DIRS/stdout $WEFT_SECRETS_DIR/key $(readlink anns) /proc/$$/environ;"
                        + " sleep 600")
                .addResources(resource(privateFile))
                .putSecrets("key", ByteString.copyFromUtf8("hush")));
    List<String> words = List.of(victim.firstLine().split(" ", -1));
    assertThat(words.subList(1, words.size()))
        .hasSize(6)
        .allMatch(path -> Files.exists(Path.of(path)));

    TestApplication bobs = rig.application(bob.name());
    TestContainer prowler =
        bobs.start(
            "set -- %s; kill $1 && echo signalled; shift; cat $@; id -un; id -Gn;"
                    .formatted(String.join(" ", words))
                + " grep -E '^(NoNewPrivs|CapPrm)' /proc/self/status | cut -f2");
    ContainerExit fetched =
        bobs.start(shell("cat anns").addResources(resource(privateFile))).exit();

    assertThat(prowler.output().lines())
        .containsExactly(bob.name(), bob.name(), "0".repeat(16), "1");
    assertThat(runs(words.get(0))).isTrue();
    assertThat(fetched.getDiagnostics()).contains("permission denied");

    anns.finish();
    bobs.finish();
    Rig.await()
        .untilAsserted(
            () -> assertThat(rig.home().logs().resolve("nodemanager-1").toFile().list()).isEmpty());
    assertThat(rig.localFiles("applications")).isEmpty();
    assertThat(victim.log("stdout")).startsWith(words.get(0));
    Path archives = file("cluster/users/" + ann.name());
    assertThat(Sources.run(archives, "stat -c '%U %a' .")).isEqualTo(ann.name() + " 700\n");
  }

  @Test
  void stdinAndFurtherCommandsAreTheUsersOwn() {
    start(NO_ROOT);
    TestContainer container =
        rig.application(ann.name()).start(shell("cat /dev/stdin").setStdin(true));
    TestCommand.ownOf(container).type("piped\n", false);
    String script = "echo $(id -un) $USER $(grep NoNewPrivs /proc/self/status) >/dev/stdout";
    TerminalSize size = TerminalSize.newBuilder().setRows(1).setColumns(1).build();

    assertThat(container.firstLine()).isEqualTo("piped");
    for (var request :
        List.of(TestCommand.shell(script), TestCommand.shell(script).setTerminal(size))) {
      assertThat(TestCommand.start(container, request).awaitText("\n"))
          .startsWith(ann.name() + " " + ann.name() + " NoNewPrivs: 1");
    }
  }

  @Test
  void aPublicCopyIsSharedButNoUserCanChangeItAndAPrivateFileNeverBecomesOne() throws IOException {
    start(NO_ROOT);
    Sources.run(
        rig.folder(),
        "echo open >open; echo hush >closed; chmod 644 open; chmod 600 closed; chown "
            + ann.name()
            + " closed");
    LocalResource.Builder open =
        resource(file("open")).setVisibility(LocalResource.Visibility.PUBLIC);
    LocalResource.Builder closed =
        resource(file("closed")).setVisibility(LocalResource.Visibility.PUBLIC);
    String tamper =
        "chmod u+w open; echo changed >open; rm -f $(readlink open); readlink open; cat open";

    String annSees =
        rig.application(ann.name())
            .start(shell(tamper + " closed").addResources(open).addResources(closed))
            .output();
    TestApplication bobs = rig.application(bob.name());

    assertThat(annSees)
        .endsWith("open\nhush\n")
        .startsWith(bobs.start(shell(tamper).addResources(open)).output());
    assertThat(bobs.start(shell("cat closed").addResources(closed)).exit().getReason())
        .isEqualTo(ExitReason.LOCALIZATION_FAILED);
  }

  @Test
  void aFileOfAnotherOwnerInAUsersFolderIsNeitherServedNorDeletedThroughALink() throws IOException {
    start(NO_ROOT);
    Sources.run(rig.folder(), "mkdir -m 777 precious; echo hush >precious/file");
    TestContainer container =
        rig.application(ann.name())
            .start("ln -s %s door; echo $LOG_DIRS; sleep 600".formatted(file("precious")));
    Files.createLink(Path.of(container.firstLine(), "planted"), file("precious/file"));

    assertThat(Checks.refusal(() -> container.log("planted")))
        .hasMessageContaining("not a regular file of");
    rig.stopNode();
    assertThat(file("precious/file")).exists();
    assertThat(rig.localFiles("applications")).isEmpty();
  }

  @Test
  void aUsersStoppedHelperIsReplacedAndTheirCopiesAreStillEvicted() throws IOException {
    start(Map.of("yarn.nodemanager.localizer.cache.target-size-mb", "0"));
    Sources.run(rig.folder(), "echo open >open; chmod 644 open");
    TestContainer holder =
        rig.application(ann.name())
            .start(
                shell("echo up; sleep 600")
                    .addResources(
                        resource(file("open")).setVisibility(LocalResource.Visibility.PRIVATE)));
    holder.firstLine();
    ProcessHandle helper =
        ProcessHandle.current()
            .children()
            .filter(child -> child.info().user().orElse("").equals(ann.name()))
            .findFirst()
            .orElseThrow();
    Sources.run(rig.folder(), "kill -STOP " + helper.pid());

    holder.stop();

    Rig.await().until(() -> rig.localFiles("cache").isEmpty());
    assertThat(helper.isAlive()).isFalse();
  }

  @Test
  void aUsersLockedLogsAreUnlockedWithTheirOwnRights() {
    start(NO_ROOT);

    assertLockedLogsAreServed();
  }

  @Test
  void aFolderThatTheUserCannotReachIsNamedWithItsKey() throws IOException {
    start(NO_ROOT);
    Sources.run(rig.folder(), "chmod 700 home");

    assertThat(rig.application(ann.name()).start("true").exit().getDiagnostics())
        .contains("cannot reach", "yarn.nodemanager.local-dirs");
  }

  @Test
  void rootSystemAccountsAndStrangersAreRefused() {
    start(NO_ROOT);

    for (String user : List.of("root", "daemon", "nobody")) {
      ContainerExit exit = rig.application(user).start("true").exit();
      assertThat(exit.getReason()).isEqualTo(ExitReason.LAUNCH_FAILED);
      assertThat(exit.getDiagnostics()).contains(user, "weft.nodemanager.allow-root");
    }
    for (String user : List.of("no-such-user", "0")) {
      assertThat(rig.application(user).start("true").exit().getDiagnostics())
          .contains("no account named '" + user + "'");
    }
  }

  @Test
  void anUnprivilegedNodeServesOnlyItsOwnAccount() throws Exception {
    Sources.run(rig.folder(), "mkdir home; chown -R " + ann.name() + " home cluster");
    Process node =
        LoneNode.start(
            rig, "setpriv", "--reuid", ann.name(), "--regid", ann.name(), "--clear-groups");
    try {
      assertThat(rig.application(ann.name()).start("id -un").output()).isEqualTo(ann.name() + "\n");
      assertLockedLogsAreServed();
      assertThat(rig.application(bob.name()).start("true").exit().getDiagnostics())
          .contains("cannot keep users apart", "weft.nodemanager.share-account");
    } finally {
      node.getOutputStream().close();
      node.waitFor();
    }
  }

  private void assertLockedLogsAreServed() {
    TestContainer container =
        rig.application(ann.name())
            .start("cd $LOG_DIRS; mkdir a; echo kept >a/log; chmod 0 a/log a .");
    container.output();
    assertThat(container.log("a/log")).isEqualTo("kept\n");
  }
}
