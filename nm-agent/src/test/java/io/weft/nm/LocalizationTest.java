package io.weft.nm;

import static io.weft.nm.rig.Checks.refusal;
import static io.weft.nm.rig.Sources.archive;
import static io.weft.nm.rig.Sources.resource;
import static io.weft.nm.rig.Sources.zip;
import static io.weft.nm.rig.TestApplication.shell;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.nm.rig.OnANode;
import io.weft.nm.rig.Rig;
import io.weft.nm.rig.Sources;
import io.weft.nm.rig.TestApplication;
import io.weft.nm.rig.TestContainer;
import io.weft.nm.system.Folders;
import io.weft.proto.ContainerExit;
import io.weft.proto.ExitReason;
import io.weft.proto.LocalResource;
import io.weft.proto.LocalResource.Visibility;
import io.weft.proto.NodeOrder;
import io.weft.proto.StagingFolderProto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LocalizationTest extends OnANode {
  @Test
  void filesFoldersAndEveryKindOfArchiveArrive() throws IOException {
    Sources.run(
        rig.folder(),
        """
        mkdir -p tree/deep; echo leaf >tree/deep/leaf; ln -s deep/leaf tree/link; ln tree/deep/leaf tree/hard
        tar -C tree -czf a.TGZ .; tar -C tree -cf b.tar .; echo 'echo ran' >'my script'
        """);
    Path jar = zip(file("job.jar"), Map.of("lib/a.jar", "lib\n", "Main.class", "class\n"));

    TestContainer container =
        start()
            .start(
                shell(
                        "bin/run; cat tree/deep/leaf a.TGZ/link b.tar/hard whole/Main.class; ls job.jar/")
                    .addResources(resource(file("my script")).setLinkName("bin/run"))
                    .addResources(resource(file("tree")))
                    .addResources(archive(file("a.TGZ")))
                    .addResources(archive(file("b.tar")))
                    .addResources(archive(jar).setLinkName("whole"))
                    .addResources(
                        resource(jar).setType(LocalResource.Type.PATTERN).setPattern("lib/.*")));

    assertThat(container.output().lines())
        .containsExactly("ran", "leaf", "leaf", "leaf", "class", "job.jar", "lib");
  }

  @Test
  void anyOtherSchemeGoesThroughHadoopsFileSystems() throws IOException {
    Sources.run(rig.folder(), "mkdir -p remote/folder; echo far >remote/folder/file");
    TestApplication application =
        start(Map.of("fs.viewfs.mounttable.test.link./data", file("remote").toUri().toString()));

    TestContainer container =
        application.start(
            shell("cat folder/file")
                .addResources(resource(file("remote/folder")).setUri("viewfs://test/data/folder")));

    assertThat(container.output()).isEqualTo("far\n");
  }

  @Test
  void aSourceThatIsMissingChangedOrNoFileFailsTheContainerByName() throws IOException {
    TestApplication application = start();
    Path source = Files.writeString(file("input"), "text");
    Sources.run(rig.folder(), "mkfifo pipe");

    assertThat(failure(application, resource(source).setUri(file("absent").toUri().toString())))
        .contains("absent", "no such file");
    assertThat(failure(application, resource(source).setModifiedAtMs(1000)))
        .contains("input", "has changed");
    assertThat(failure(application, resource(file("pipe"))))
        .contains("neither a file nor a folder");
  }

  @Test
  void noEntryOrLinkNameReachesOutsideItsFolder() throws IOException {
    TestApplication application = start();
    Path slip = zip(file("slip.zip"), Map.of("../../escaped", "x"));
    Sources.run(
        rig.folder(),
        """
        mkdir outside real; ln -s "$PWD/outside" door; tar -cf door.tar door
        rm door; mv real door; touch door/escaped; tar -rf door.tar door/escaped
        """);

    assertThat(failure(application, archive(slip))).contains("'../../escaped' leads outside");
    assertThat(failure(application, archive(file("door.tar"))))
        .contains("'door/escaped' leads outside");
    assertThat(file("outside")).isEmptyDirectory();
    for (String name : List.of("../up", "/absolute", "slip.zip/inside")) {
      LocalResource.Builder second = resource(slip).setLinkName(name);
      assertThat(
              refusal(
                  () ->
                      application.start(
                          shell("true").addResources(resource(slip)).addResources(second))))
          .hasMessageContaining(name);
    }
  }

  @Test
  void noLinkIsMadeThroughAnother() throws IOException {
    TestApplication application = start();
    Sources.run(
        rig.folder(),
        """
        mkdir outside door; ln -s anywhere door/escaped; tar -cf door.tar door/escaped
        rm -r door; ln -s "$PWD/outside" door; tar -rf door.tar door
        """);

    assertThat(failure(application, archive(file("door.tar"))))
        .contains("'door/escaped' lies behind a link");
    assertThat(file("outside")).isEmptyDirectory();
  }

  @Test
  void anArchiveThatUnpacksPastALimitIsRefusedAndRemoved() throws IOException {
    TestApplication application =
        start(
            Map.of(
                "weft.nodemanager.localizer.max-unpacked-mb", "1",
                "weft.nodemanager.localizer.max-unpacked-files", "3"));
    Path large = zip(file("large.zip"), Map.of("zeros", "0".repeat(2 << 20)));
    Path many = zip(file("many.zip"), Map.of("a", "", "b", "", "c", "", "d", ""));

    assertThat(failure(application, archive(large))).contains("more than 1 MiB", "max-unpacked-mb");
    assertThat(failure(application, archive(many))).contains("more than 3 files");
    Rig.await().untilAsserted(() -> assertThat(rig.localFiles("cache")).isEmpty());
  }

  @Test
  void aPatternThatOverflowsTheStackFailsOnlyItsContainer() throws IOException {
    Path jar = zip(file("job.jar"), Map.of("a".repeat(60_000), ""));

    String diagnostics =
        failure(start(), resource(jar).setType(LocalResource.Type.PATTERN).setPattern("(a|bc)*"));

    assertThat(diagnostics).contains("job.jar", "StackOverflowError");
  }

  @Test
  void containersThatStartTogetherShareOneFetchWhichGoesWithTheApplication() throws IOException {
    TestApplication application = start();
    LocalResource.Builder data = resource(Files.write(file("data"), new byte[8 << 20]));

    List<TestContainer> containers =
        Stream.generate(() -> application.start(shell("readlink data").addResources(data)))
            .limit(8)
            .toList();

    assertThat(containers.stream().map(TestContainer::output).distinct()).hasSize(1);
    assertThat(rig.localFiles("cache")).hasSize(1);
    application.finish();
    Rig.await().untilAsserted(() -> assertThat(rig.localFiles("cache")).isEmpty());
  }

  @Test
  void visibilityDecidesWhoSharesACopy() throws IOException {
    start(Map.of("weft.nodemanager.share-account", "true"));
    LocalResource.Builder data = resource(Files.writeString(file("data"), "text"));

    data.setVisibility(Visibility.APPLICATION);
    assertThat(copy("ann", data)).isNotEqualTo(copy("ann", data));
    data.setVisibility(Visibility.PRIVATE);
    assertThat(copy("ann", data)).isEqualTo(copy("ann", data)).isNotEqualTo(copy("bob", data));
    data.setVisibility(Visibility.PUBLIC);
    assertThat(copy("ann", data)).isEqualTo(copy("bob", data));
  }

  @Test
  void aFullCacheEvictsTheLeastRecentlyUsedButNothingInUse() throws IOException {
    TestApplication application =
        start(Map.of("yarn.nodemanager.localizer.cache.target-size-mb", "7"));
    TestContainer holder =
        application.start(shell("readlink held; sleep 600").addResources(thirdOfCache("held")));
    Path held = Path.of(holder.firstLine());
    LocalResource.Builder favourite = thirdOfCache("favourite");
    copy(application.user(), favourite);
    Path stale = copy(application.user(), thirdOfCache("stale"));
    Path reused = copy(application.user(), favourite);

    Path newest = copy(application.user(), thirdOfCache("newest"));

    Rig.await().untilAsserted(() -> assertThat(stale).doesNotExist());
    assertThat(List.of(held, reused, newest)).allMatch(Files::exists);
  }

  @Test
  void tinyFilesFillTheCacheToo() throws IOException {
    TestApplication application =
        start(Map.of("yarn.nodemanager.localizer.cache.target-size-mb", "1"));
    Path older = copy(application.user(), privateFile("older", 1));

    Path newer = copy(application.user(), privateFile("newer", 1));

    Rig.await().untilAsserted(() -> assertThat(older).doesNotExist());
    assertThat(newer).exists();
  }

  @Test
  void aStagingFolderIsDiscardedOnTheResourceManagersWord() throws IOException {
    TestApplication application = start();
    Path staging = file("cluster/users/" + application.user() + "/staging");
    Files.createDirectories(staging.resolve(application.id() + "/files"));
    Files.createDirectories(staging.resolve(("" + application.id()).replace("application", "job")));
    Path other = Files.createDirectories(staging.resolve("other"));

    rig.resourceManager()
        .order(
            NodeOrder.newBuilder()
                .addDiscardStaging(
                    StagingFolderProto.newBuilder()
                        .setApplication(application.id().toProto())
                        .setUser(application.user())));

    Rig.await().untilAsserted(() -> assertThat(Folders.children(staging)).containsExactly(other));
  }

  private LocalResource.Builder thirdOfCache(String name) throws IOException {
    return privateFile(name, 2 << 20);
  }

  private LocalResource.Builder privateFile(String name, int bytes) throws IOException {
    return resource(Files.write(file(name), new byte[bytes])).setVisibility(Visibility.PRIVATE);
  }

  /** The copy that a new application of this user is given. */
  private Path copy(String user, LocalResource.Builder resource) {
    return Path.of(
        rig.application(user)
            .start(shell("readlink " + resource.getLinkName()).addResources(resource))
            .output()
            .strip());
  }

  private static String failure(TestApplication application, LocalResource.Builder resource) {
    ContainerExit exit = application.start(shell("true").addResources(resource)).exit();
    assertThat(exit.getReason()).isEqualTo(ExitReason.LOCALIZATION_FAILED);
    return exit.getDiagnostics();
  }
}
