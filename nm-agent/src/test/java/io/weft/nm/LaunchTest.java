package io.weft.nm;

import static io.weft.nm.rig.Checks.refusal;
import static io.weft.nm.rig.TestApplication.USUAL;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.weft.common.ids.ContainerId;
import io.weft.common.ids.NodeId;
import io.weft.common.security.SigningKey;
import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.Arguments;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerIdProto;
import io.weft.proto.ErrorCode;
import io.weft.proto.ExitReason;
import io.weft.proto.GrantIdentifier;
import io.weft.proto.InterfaceVariable;
import io.weft.proto.LaunchSpec;
import io.weft.proto.StartContainerRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class LaunchTest extends OnANode {
  private static LaunchSpec.Builder argv(String... words) {
    return LaunchSpec.newBuilder().setArgv(Arguments.newBuilder().addAllValues(List.of(words)));
  }

  @Test
  void argumentsArriveExactlyAsGiven() {
    TestContainer container =
        start().start(argv("printf", "[%s]", "it's", "", "$HOME `id` *", "a\nb\\", "größe ✓"));

    assertThat(container.output()).isEqualTo("[it's][][$HOME `id` *][a\nb\\][größe ✓]");
  }

  @Test
  void theEnvironmentHasTheLaunchsAndTheNodesVariablesAndNoOthers() {
    TestContainer container =
        start(Map.of("yarn.nodemanager.env-whitelist", "NO_SUCH_VARIABLE"))
            .start(
                argv("env")
                    .putEnvironment("LITERAL", "'$PWD'")
                    .setInterfaceVariable(
                        InterfaceVariable.newBuilder().setName("ROUTE").setHost("127.0.0.1"))
                    .putEnvironment("odd.name", "kept")
                    .putEnvironment("CONTAINER_ID", "forged"));

    Map<String, String> environment =
        container
            .output()
            .lines()
            .map(line -> line.split("=", 2))
            .filter(
                pair -> !List.of("SHLVL", "_", "WEFT_JAVA", "WEFT_CLASS_ARCHIVE").contains(pair[0]))
            .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    assertThat(environment)
        .containsEntry("LITERAL", "'$PWD'")
        .containsEntry("ROUTE", "lo")
        .containsEntry("odd.name", "kept")
        .containsEntry("CONTAINER_ID", container.id().toString())
        .containsEntry("WEFT_MEMORY_MB", "256")
        .containsEntry("CUDA_VISIBLE_DEVICES", "")
        .containsOnlyKeys(
            """
            LITERAL ROUTE odd.name CONTAINER_ID NM_HOST NM_PORT USER LOGNAME HOME PWD PATH JAVA_HOME TMPDIR
            LOCAL_DIRS LOG_DIRS WEFT_SECRETS_DIR WEFT_MEMORY_MB WEFT_VCORES CUDA_VISIBLE_DEVICES
            MALLOC_ARENA_MAX\
            """
                .split("\\s"));
  }

  @Test
  void theOperatorsVariablesReplaceTheLaunchsAndMayReferToThem() {
    TestContainer container =
        start(
                Map.of(
                    "yarn.nodemanager.admin-env", "A=site, B=$B:$NO_SUCH_VARIABLE:$WEFT_MEMORY_MB",
                    "yarn.nodemanager.admin-env.C", "x,y=z",
                    "yarn.nodemanager.force.path", "/first"))
            .start(
                shell("echo $A $B $C ${PATH%%:*}")
                    .putEnvironment("A", "a")
                    .putEnvironment("B", "b"));

    assertThat(container.output().strip()).isEqualTo("site b::256 x,y=z /first");
  }

  @Test
  void aNodeThatCannotLinkToATmpdirStillRunsContainers() {
    TestContainer container =
        start(Map.of("weft.nodemanager.tmp-links-dir", "/proc"))
            .start("[ \"$TMPDIR\" -ef tmp ] && echo usable");

    assertThat(container.output().strip()).isEqualTo("usable");
  }

  @Test
  void secretsArePrivateFilesAndThereIsAFolderForTemporaryOnes() {
    TestContainer container =
        start()
            .start(
                shell("cd $WEFT_SECRETS_DIR; stat -c %a . key; cat key; test -d $OLDPWD/tmp")
                    .putSecrets("key", ByteString.copyFromUtf8("hush")));

    assertThat(container.output()).isEqualTo("700\n600\nhush");
  }

  @Test
  void tmpdirIsAShortLinkIntoTheWorkingFolderThatGoesWithTheContainer() {
    TestContainer container = start().start("echo kept >$TMPDIR/file; cat tmp/file; echo $TMPDIR");

    List<String> lines = container.output().lines().toList();

    assertThat(lines.get(0)).isEqualTo("kept");
    assertThat(lines.get(1)).hasSizeLessThan(30);
    assertThat(Files.isSymbolicLink(Path.of(lines.get(1)))).isFalse();
  }

  @Test
  void aFailureReportsItsCodeAndTheEndOfStderr() {
    TestApplication application = start();

    ContainerExit failed = application.start("seq 5000 >&2; echo last words >&2; exit 42").exit();
    ContainerExit missing =
        application.start(argv("no-such-program").putEnvironment("PATH", "/bin")).exit();
    ContainerExit signalled = application.start("kill -KILL 0").exit();

    assertThat(failed.getReason()).isEqualTo(ExitReason.EXITED);
    assertThat(failed.getExitCode()).isEqualTo(42);
    assertThat(failed.getDiagnostics()).endsWith("5000\nlast words").hasSizeLessThan(3000);
    assertThat(missing.getExitCode()).isEqualTo(127);
    assertThat(missing.getDiagnostics()).contains("no-such-program");
    assertThat(signalled.getReason()).isEqualTo(ExitReason.EXITED);
    assertThat(signalled.getExitCode()).isEqualTo(137);
  }

  @Test
  void aGrantStartsOneContainerOnce() {
    TestApplication application = start();
    GrantIdentifier grant = application.grant(USUAL).build();
    TestContainer container = application.start(grant, shell("echo first; sleep 600"));

    application.start(grant, shell("echo second"));
    container.firstLine();
    container.stop();

    assertThat(container.log("stdout")).isEqualTo("first\n");
    assertThat(refusal(() -> application.start(grant, shell("true"))).code())
        .isEqualTo(ErrorCode.INVALID_GRANT);
  }

  @Test
  void anAttemptsTokenReachesNoLaterAttemptsContainerAndEndsOnceThatHasCalled() {
    TestApplication application = start();
    ContainerIdProto inherited = application.start("sleep 600").id().toProto();
    GrantIdentifier successors =
        application
            .grant(USUAL)
            .setContainer(ContainerId.of(application.id().attempt(2), 1, 2).toProto())
            .build();

    assertThat(refusal(() -> application.start(successors, shell("true"))))
        .hasMessageContaining("replaced");
    assertThat(application.containersAs(1).getContainer(inherited).hasExit()).isFalse();
    assertThat(application.containersAs(2).getContainer(inherited).hasExit()).isFalse();
    assertThat(refusal(() -> application.containersAs(1).getContainer(inherited)))
        .hasMessageContaining("replaced");
  }

  @Test
  void aGrantThatIsForgedExpiredOrSomeoneElsesStartsNothing() {
    TestApplication application = start();
    StartContainerRequest forged =
        StartContainerRequest.newBuilder()
            .setGrant(SigningKey.generate().sign(application.grant(USUAL).build()))
            .setSpec(shell("true"))
            .build();
    GrantIdentifier expired = application.grant(USUAL).setExpiresAtMs(1).build();
    GrantIdentifier elsewhere =
        application.grant(USUAL).setNode(new NodeId("other", 1).toProto()).build();
    GrantIdentifier anothers = rig.application().grant(USUAL).build();

    assertThat(refusal(() -> application.containers().startContainer(forged)).code())
        .isEqualTo(ErrorCode.INVALID_GRANT);
    assertThat(refusal(() -> application.start(expired, shell("true"))))
        .hasMessageContaining("expired");
    assertThat(refusal(() -> application.start(elsewhere, shell("true"))).code())
        .isEqualTo(ErrorCode.INVALID_GRANT);
    assertThat(refusal(() -> application.start(anothers, shell("true"))).code())
        .isEqualTo(ErrorCode.ACCESS_DENIED);
  }

  @Test
  void aLaunchThatCannotBeCarriedOutIsRefusedWithTheReason() {
    TestApplication application = start();

    assertThat(refusal(() -> application.start(argv()))).hasMessageContaining("no command");
    assertThat(refusal(() -> application.start(argv("a\0b")))).hasMessageContaining("NUL");
    assertThat(refusal(() -> application.start(shell("true").putSecrets("../x", ByteString.EMPTY))))
        .hasMessageContaining("'../x'");
    assertThat(application.start(shell("true").putServiceData("absent", ByteString.EMPTY)).exit())
        .extracting(ContainerExit::getDiagnostics)
        .asString()
        .contains("no auxiliary service named 'absent'");
  }

  @Test
  void stoppingGivesAContainerTheChanceToTidyUp() {
    TestContainer container =
        start(Map.of("yarn.nodemanager.sleep-delay-before-sigkill.ms", "60000"))
            .start("trap 'echo tidied; exit 3' TERM; echo ready; while :; do sleep 0.01; done");
    container.firstLine();

    ContainerExit exit = container.stop();

    assertThat(exit.getReason()).isEqualTo(ExitReason.STOPPED_BY_MASTER);
    assertThat(exit.getExitCode()).isEqualTo(3);
    assertThat(container.log("stdout")).endsWith("tidied\n");
  }

  @Test
  void aContainersFolderGoesWithItAndTheSharedOneWithItsApplication() {
    TestApplication application = start();
    List<Path> folders =
        application
            .start("mkdir -p a/b; touch a/b/c $LOCAL_DIRS/d; chmod 0 a/b a; pwd; echo $LOCAL_DIRS")
            .output()
            .lines()
            .map(Path::of)
            .toList();

    Rig.await().untilAsserted(() -> assertThat(folders.get(0)).doesNotExist());
    assertThat(folders.get(1).resolve("d")).exists();
    application.finish();
    Rig.await().untilAsserted(() -> assertThat(rig.localFiles("applications")).isEmpty());
  }
}
