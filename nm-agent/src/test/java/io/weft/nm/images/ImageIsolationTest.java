package io.weft.nm.images;

import static io.weft.nm.rig.Checks.runs;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.weft.common.loop.Clock;
import io.weft.common.resources.Resources;
import io.weft.common.testing.Prerequisites;
import io.weft.nm.rig.ImageRegistry;
import io.weft.nm.rig.LoneNode;
import io.weft.nm.rig.NvidiaSmi;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.nm.rig.TestImages;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.ImageSource;
import io.weft.proto.LaunchSpec;
import io.weft.proto.NodeOrder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What an image may see and do, and who may see an image. */
@Tag("slow")
class ImageIsolationTest extends WithImages {
  @Test
  void anImageSeesOnlyItsOwnFoldersAndTheMountsThatAreAllowed() throws IOException {
    Sources.run(
        rig.folder(),
        "mkdir -m 777 data scratch other; echo read >data/file; ln -s ../other data/door");
    TestApplication application =
        start(Map.of(ImageKeys.MOUNTS.name(), file("data") + "," + file("scratch") + ":rw"));
    String image = images.reference("base");
    String script =
        """
        echo $GREETING $HOME/ $TMPDIR ${JAVA_HOME-none}; echo $PWD/; cat /lib/data/file
        touch /out/made /tmp/made /dev/shm/made $LOCAL_DIRS/made && ls tmp | grep made
        for folder in / /etc /usr/bin /lib/data %s /proc/$PPID/root%1$s; do
          touch $folder/made && echo wrote in $folder
        done
        echo >>/etc/image && echo wrote the image
        cat /etc/hosts
        """
            .formatted(file("other"));

    List<String> lines =
        application
            .start(
                in(image, script, file("data") + ":/lib/data", file("scratch") + ":/out:rw")
                    .putEnvironment("GREETING", "mine"))
            .output()
            .lines()
            .toList();

    assertThat(lines.get(0)).isEqualTo("mine " + lines.get(1) + " /tmp none");
    assertThat(lines.subList(2, 4)).containsExactly("read", "made");
    assertThat(lines.subList(4, lines.size())).isEqualTo(Files.readAllLines(Path.of("/etc/hosts")));
    assertThat(file("scratch/made")).exists();
    Map.of(
            file("other").toString(),
            "other may not be mounted",
            file("data/door").toString(),
            "which leads to " + file("other"),
            file("data") + "/../other",
            "which leads to " + file("other"),
            file("data") + ":rw",
            "only to be read",
            file("data/absent").toString(),
            "no such file")
        .forEach(
            (mount, refusal) ->
                assertThat(application.start(in(image, "true", mount)).exit().getDiagnostics())
                    .contains(refusal));
  }

  @Test
  void aHostileImageChangesNothingOutsideAndKeepsNoPrivilege() throws IOException {
    Sources.run(
        rig.folder(), "mkdir -m 777 outside; echo hush >outside/file; chmod 666 outside/file");
    TestApplication application = start();
    Path outside = file("outside");
    Path layer = file("layer.tar");
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(Files.newOutputStream(layer))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      add(tar, "../../../../../../../../../.." + outside + "/climbed", TarConstants.LF_NORMAL, "");
      add(tar, "door", TarConstants.LF_SYMLINK, outside.toString());
      add(tar, "door/followed", TarConstants.LF_NORMAL, "");
      add(tar, "etc/passwd", TarConstants.LF_SYMLINK, outside + "/file");
      add(tar, "etc/hosts", TarConstants.LF_SYMLINK, outside + "/file");
      add(tar, "var", TarConstants.LF_SYMLINK, outside.toString());
      add(tar, "opt/setuid", TarConstants.LF_NORMAL, "");
      add(tar, "opt/disk", TarConstants.LF_BLK, "");
    }
    String image = images.derive("hostile", layer);
    // Every program that loads this reports it, so those of the node must not get the variable.
    images.setVariable("hostile", "LD_PRELOAD=/absent.so");

    TestContainer container =
        application.start(in(image, "[ -b /opt/disk ] || echo $(</etc/passwd)"));

    assertThat(container.output()).startsWith(USER + ":x:").doesNotContain("hush");
    assertThat(container.log("stderr").lines()).singleElement().asString().contains("/absent.so");
    assertThat(Sources.run(outside, "ls; cat file; stat -c %a . file"))
        .isEqualTo("file\nhush\n777\n666\n");
    assertThat(
            Sources.run(
                rig.localFiles("cache").get(0),
                "find . ! -type l \\( -perm /6022 -o -user root -o ! -type f ! -type d \\)"))
        .isEmpty();
  }

  private static void add(TarArchiveOutputStream tar, String name, byte type, String target)
      throws IOException {
    TarArchiveEntry entry = new TarArchiveEntry(name, type, true);
    entry.setMode(06777);
    entry.setLinkName(target);
    tar.putArchiveEntry(entry);
    tar.closeArchiveEntry();
  }

  @Test
  void aPublicImageIsSharedAndAPrivateOneIsNot() throws IOException {
    Prerequisites.requireRoot();
    try (ImageRegistry registry = new ImageRegistry(file("registry"), true)) {
      TestApplication owner = start(Map.of(ImageKeys.REGISTRIES.name(), registry.url() + "/team"));
      TestApplication other = rig.application("bin");
      owner.start(in(images.reference("base"), "true")).output();
      other.start(in(images.reference("base"), "true")).output();
      assertThat(cached()).containsExactly("nobody");

      String closed = images.derive("closed", "echo hush >secret");
      String pushed = registry.push(closed, "team/closed");
      String digest = "@" + new OciLayout(images.layout()).digestOf("closed");
      Sources.run(rig.folder(), "chown %s images; chmod 700 images".formatted(USER));
      LaunchSpec.Builder withLogin = in(pushed, "cat /secret; ! grep -r . $WEFT_SECRETS_DIR");
      withLogin.setImage(withLogin.getImage().toBuilder().setLogin(ImageRegistry.LOGIN));
      Path logins =
          Files.writeString(
              file("config.json"),
              "{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}"
                  .formatted(registry.url(), ImageRegistry.LOGIN));
      LaunchSpec.Builder withFile = in(pushed, "cat /secret");
      withFile.setImage(withFile.getImage().toBuilder().setLoginsUri(logins.toUri().toString()));

      assertThat(owner.start(withFile).output()).isEqualTo("hush\n");
      assertThat(rig.application(USER).start(withLogin).output()).isEqualTo("hush\n");
      assertThat(owner.start(in(closed, "cat /secret")).output()).isEqualTo("hush\n");
      assertThat(cached()).containsExactly("nobody", USER, USER);
      String inRegistry =
          ImageFetcher.resolve(
              ImageSource.newBuilder()
                  .setImage(withLogin.getImage())
                  .setPlainHttp(true)
                  .setStallTimeoutMs(60_000)
                  .build());
      Map.of(
              pushed,
              "unauthorized",
              pushed + "@" + inRegistry,
              "unauthorized",
              closed,
              "permission denied",
              closed + digest,
              "permission denied",
              registry.address() + "/teams/closed",
              ImageKeys.REGISTRIES.name())
          .forEach(
              (image, refusal) ->
                  assertThat(other.start(in(image, "true")).exit().getDiagnostics())
                      .contains("Cannot fetch the image", refusal));
      for (Path copy : rig.localFiles("cache")) {
        assertThat(other.start("cat " + copy + "/resource/rootfs/secret; true").output()).isEmpty();
      }
    }
  }

  @Test
  void anImageThatIsTooLargeOrAbsentIsRefusedAndLeavesNothing() throws IOException {
    TestApplication application = start(Map.of("weft.nodemanager.localizer.max-unpacked-mb", "1"));

    assertThat(application.start(in(images.reference("base"), "true")).exit().getDiagnostics())
        .contains("unpacks to more than 1 MiB");
    assertThat(application.start(in(images.reference("bass"), "true")).exit().getDiagnostics())
        .contains("no such tag", "base");
    Rig.await().until(() -> rig.localFiles("cache").isEmpty());
  }

  /** Such a node has no cgroups here, so the command must be found by its ancestry. */
  @Test
  void aNodeThatIsNotRootRunsImagesAndEndsThemWhenItsLeaseRunsOut() throws Exception {
    Prerequisites.requireRoot();
    String image = TestImages.createIn(file("images")).reference("base");
    Sources.run(rig.folder(), "mkdir home; chown -R %s home cluster".formatted(USER));
    Process node =
        LoneNode.start(
            rig,
            "env",
            "JAVA_TOOL_OPTIONS=-Dweft.test.runtimes=crun,runc",
            "setpriv",
            "--reuid",
            USER,
            "--regid",
            USER,
            "--clear-groups");
    try {
      rig.resourceManager()
          .order(NodeOrder.newBuilder().setLeaseUntilMs(Clock.SYSTEM.monotonicMs() + 600_000));
      Path lease = rig.home().state("nodemanager-1").resolve("state/lease");
      Rig.await().until(() -> Files.exists(lease) && Files.size(lease) > 0);
      TestContainer container =
          rig.application(USER)
              .start(in(image, "sleep 600 & echo $$ $! $(id -un) $(greet); wait").setLeased(true));
      List<String> words = Splitter.on(' ').limit(3).splitToList(container.firstLine());
      assertThat(words.get(2)).isEqualTo(USER + " hello from the image");

      // The node is stopped, so that only the container's parent can act.
      Sources.run(rig.folder(), "kill -STOP %d; echo lapsed 0 >%s".formatted(node.pid(), lease));
      Rig.await().until(() -> !runs(words.get(0)) && !runs(words.get(1)));
    } finally {
      Sources.run(rig.folder(), "kill -CONT " + node.pid());
      node.getOutputStream().close();
      node.waitFor();
    }
  }

  @Test
  void aNodeWithoutARuntimeSaysSoAndTakesTheBlame() {
    rig.startNode(
        Map.of(
            ImageKeys.RUNTIMES.name(),
            "no-such-runtime",
            "yarn.nodemanager.disk-health-checker.interval-ms",
            "600000"));

    ContainerExit exit = rig.application().start(in("python", "true")).exit();

    assertThat(rig.resourceManager().registration().getImages().getAvailable()).isFalse();
    assertThat(exit.getDiagnostics()).containsPattern("not available .install .*no-such-runtime");
    assertThat(exit.getReason()).isEqualTo(ExitReason.DISKS_FAILED);
    assertThat(exit.getNeededImage()).isTrue();
    assertThat(rig.application().start("echo fit").output()).isEqualTo("fit\n");
    assertThat(rig.resourceManager().healthProblem()).isEmpty();
  }

  /** Other devices stand in for the GPUs' own, and text files for the driver. */
  @Test
  void aGrantedGpuComesWithItsDriverAsTheCdiFileSays() throws IOException {
    Sources.run(
        rig.folder(),
        "mkdir cdi driver; echo cuda >driver/libcuda.so.550.1; ln -s libcuda.so.550.1 driver/libcuda.so.1");
    Map<String, String> settings =
        new HashMap<>(
            NvidiaSmi.install(rig.folder(), "auto", NvidiaSmi.gpu(200), NvidiaSmi.gpu(201)));
    settings.put(ImageKeys.CDI_FOLDERS.name(), file("cdi").toString());
    TestApplication application = start(settings);
    LaunchSpec.Builder launch =
        in(
            images.reference("base"),
            """
            echo /dev/nvidia* $CUDA_VISIBLE_DEVICES $NVIDIA_VISIBLE_DEVICES; [ -c /dev/nvidia200 ] &&
            cat $LD_LIBRARY_PATH/libcuda.so{,.1} /lib/x86_64-linux-gnu/libcuda.so.1
            """);
    Resources oneGpu = TestApplication.USUAL.with(Resources.GPU, 1);
    assertThat(application.start(launch, oneGpu).exit().getDiagnostics())
        .contains("/dev/nvidia200", "nvidia-ctk cdi generate");
    Files.writeString(
        file("cdi/nvidia.yaml"),
        """
        ---
        cdiVersion: 0.5.0
        kind: nvidia.com/gpu
        devices:
        - name: "1"
          containerEdits:
            deviceNodes:
            - {path: /dev/nvidia200, hostPath: /dev/zero}
        - name: GPU-201
          containerEdits:
            deviceNodes:
            - {path: /dev/nvidia201, hostPath: /dev/zero}
        containerEdits:
          env:
          - NVIDIA_VISIBLE_DEVICES=void
          deviceNodes:
          - {path: /dev/nvidiactl, hostPath: /dev/null}
          - path: /dev/nvidia-absent
          hooks:
          - hookName: createContainer
            path: /usr/bin/nvidia-cdi-hook
            args:
            - nvidia-cdi-hook
            - create-symlinks
            - --link
            - libcuda.so.1::/usr/lib/x86_64-linux-gnu/libcuda.so
          mounts:
          - hostPath: %s
            containerPath: /usr/lib/x86_64-linux-gnu/libcuda.so.550.1
            options: [ro, nosuid, nodev, bind]
        """
            .formatted(file("driver/libcuda.so.550.1")));

    assertThat(application.start(launch, oneGpu).output())
        .isEqualTo("/dev/nvidia200 /dev/nvidiactl GPU-200 void\ncuda\ncuda\ncuda\n");
  }
}
