package io.weft.nm.images;

import static io.weft.nm.rig.Checks.runs;
import static io.weft.nm.rig.Sources.resource;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.resources.Resources;
import io.weft.nm.rig.ImageRegistry;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestCommand;
import io.weft.nm.rig.TestContainer;
import io.weft.proto.Arguments;
import io.weft.proto.ContainerExit;
import io.weft.proto.ControlCommandRequest;
import io.weft.proto.ExitReason;
import io.weft.proto.TerminalSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Also run under cgroup v2, by .ci/cgroup2. */
@Tag("slow")
class ImageContainersTest extends WithImages {
  @Test
  void aPulledImageRunsAsItsUserWithinItsLimitAndOutlivesItsNodeManager() throws IOException {
    try (ImageRegistry registry = new ImageRegistry(file("registry"), false)) {
      Map<String, String> settings =
          Map.of(
              ImageKeys.REGISTRIES.name(),
              registry.url(),
              "yarn.nodemanager.localizer.cache.target-size-mb",
              "0");
      TestApplication application = start(settings);
      rig.requireEnforced(Resources.MEMORY);
      String image = registry.push(images.reference("base"), "team/base:1");
      Path note = Files.writeString(file("note"), "a note\n");
      String script =
          """
          touch written; echo $$; greet; id -un; id -u; stat -c %u:%g written; cat note; echo kept >$LOG_DIRS/own; echo aside >&2
          grep -E '^(NoNewPrivs|CapBnd|CapEff)' /proc/self/status
          until [ -e go ]; do sleep 0.02; done; cat /etc/image; exit 3
          """;
      TestContainer lasting = application.start(in(image, script).addResources(resource(note)));
      Path process = Path.of("/proc", lasting.firstLine());

      Object uid = Files.getAttribute(process, "unix:uid");
      Object gid = Files.getAttribute(process, "unix:gid");
      Path written = Files.readSymbolicLink(process.resolve("cwd")).resolve("written");
      assertThat(Files.getOwner(process).getName()).isEqualTo(USER);
      assertThat(Files.getOwner(written).getName()).isEqualTo(USER);
      assertThat(Files.readAllLines(process.resolve("cgroup")))
          .anyMatch(line -> line.endsWith("/" + lasting.id()))
          .noneMatch(line -> line.contains(lasting.id() + "/"));
      // The cache has no room, and must still keep the image for the first container.
      ContainerExit greedy =
          application.start(in(image, "tail /dev/zero"), Resources.of(64, 1)).exit();
      assertThat(greedy.getReason()).as(greedy.getDiagnostics()).isEqualTo(ExitReason.MEMORY_LIMIT);

      rig.restartNode(withRuntimes(settings));
      Rig.await(rig.node().ready());
      Files.createFile(written.resolveSibling("go"));

      assertThat(lasting.exit().getExitCode()).isEqualTo(3);
      TestContainer adopted = new TestContainer(lasting.id(), rig.reconnect(application));
      assertThat(adopted.log("stdout").lines().skip(1))
          .containsExactly(
              "hello from the image",
              USER,
              uid.toString(),
              uid + ":" + gid,
              "a note",
              "CapEff:\t" + "0".repeat(16),
              "CapBnd:\t" + "0".repeat(16),
              "NoNewPrivs:\t1",
              "base");
      assertThat(adopted.log("stderr")).isEqualTo("aside\n");
      assertThat(adopted.log("own")).isEqualTo("kept\n");
      Rig.await().until(() -> cached().isEmpty());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stdinAndFurtherCommandsReachIntoAnImage(boolean asTheNodesAccount) {
    TestApplication ofUser = start(Map.of());
    TestApplication application = asTheNodesAccount ? rig.application() : ofUser;
    String world =
        "echo $(id -un) $(id -u) $(grep Cap /proc/self/status) $HOME $PATH $PWD $GREETING $(cat /etc/image /proc/self/cgroup)";
    TestContainer container =
        application.start(in(images.reference("base"), world + "; cat /dev/stdin").setStdin(true));
    String expected = container.firstLine();

    TestCommand piped = TestCommand.start(container, TestCommand.shell(world + "; cat; exit 7"));
    piped.type("piped", true);
    assertThat(piped.awaitEnd().getExitCode()).isEqualTo(7);
    assertThat(piped.awaitText("piped")).isEqualTo(expected + "\npiped");

    String script =
        "trap 'echo resized' WINCH; (trap '' HUP; sleep 600 & echo $! $TERM); while :; do sleep 0.05; done";
    TerminalSize.Builder size = TerminalSize.newBuilder().setRows(20).setColumns(100);
    TestCommand shell =
        TestCommand.start(
            container, TestCommand.shell(script).setTerminal(size).setTerminalType("vt220"));
    String stray = shell.awaitText(" vt220").replaceFirst("(?s) .*", "");
    shell.control(ControlCommandRequest.newBuilder().setTerminal(size.setRows(30)));
    shell.awaitText("resized");
    shell.control(ControlCommandRequest.newBuilder().setHangUp(true));
    Rig.await().until(() -> !runs(stray));

    TestCommand.ownOf(container).type("input\n", true);
    assertThat(container.output()).isEqualTo(expected + "\ninput\n");
  }

  @Test
  void signalsAndExitCodesAreThoseOfAPlainProcess() throws IOException {
    TestApplication application = start();
    String image =
        images.derive(
            "scripts",
            """
            printf '#!/bin/sh\\r\\n' >windows; printf '#!/usr/bin/env sh\\r\\n' >by-env
            echo '#!/bin/python' >python; chmod +x *\
            """);
    var job = resource(Files.writeString(file("job"), "true\n"));
    // The outer shell dies of the signal. The inner one needs a while, in which no second may come.
    String saving =
        "trap 'echo signalled' TERM; echo ready; sleep 600 & wait; sleep 0.3 & wait; echo saved";
    TestContainer stopped =
        application.start(
            in(image, "bash -c \"$SAVING\"; echo went on")
                .putEnvironment("SAVING", saving)
                .setGraceMs(60_000));
    stopped.firstLine();

    assertThat(stopped.stop().getExitCode()).isEqualTo(143);
    assertThat(stopped.log("stdout")).isEqualTo("ready\nsignalled\nsaved\n");
    TestContainer leaving = application.start(in(image, "sleep 600 & echo $!; kill -USR1 $$"));
    assertThat(leaving.exit().getExitCode()).isEqualTo(138);
    assertThat(runs(leaving.firstLine())).isFalse();
    Map.of(
            "absent", "127 weft: absent is not in the image",
            "/etc/image", "126 weft: /etc/image cannot be run: Permission denied",
            "/windows", "127 weft: /windows has Windows line ends",
            "/by-env", "127 weft: /by-env has Windows line ends",
            "job", "127 weft: job is in the working folder",
            "/python", "127 weft: /python is to be run by /bin/python")
        .forEach(
            (program, end) -> {
              Arguments.Builder command = Arguments.newBuilder().addValues(program);
              TestContainer failed =
                  application.start(in(image, "").setArgv(command).addResources(job));
              assertThat(failed.exit().getExitCode() + " " + failed.log("stderr")).startsWith(end);
            });
  }
}
