package io.weft.system.containers;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.testing.Prerequisites;
import io.weft.common.testing.TemporaryAccount;
import io.weft.nm.images.ImageKeys;
import io.weft.nm.rig.ImageRegistry;
import io.weft.nm.rig.TestImages;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.MultiUserCluster;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An ordinary user's jobs, in a private image, on a node that runs as root. */
@Tag("images")
@Timeout(600)
class ImageJobsTest {
  private static Workspace files;
  private static ImageRegistry registry;
  private static TemporaryAccount ann;
  private static MultiUserCluster cluster;
  private static String image;
  private static Path logins;

  @BeforeAll
  static void start() throws IOException {
    Prerequisites.requireRoot();
    files = new Workspace();
    registry = new ImageRegistry(files.newPath("registry"), true);
    image = registry.push(TestImages.createIn(files.newPath("images")).reference("base"), "base:1");
    logins =
        files.write(
            Path.of("config.json"),
            "{\"auths\": {\"%s\": {\"auth\": \"%s\"}}}"
                .formatted(registry.address(), ImageRegistry.LOGIN));
    ann = TemporaryAccount.create();
    cluster =
        new MultiUserCluster(
            1,
            Map.of(
                ImageKeys.REGISTRIES.name(),
                registry.url(),
                ImageKeys.MOUNTS.name(),
                System.getProperty("java.io.tmpdir") + ":rw"));
    cluster.export("REGISTRY_AUTH_FILE", logins.toString());
  }

  @AfterAll
  static void stop() throws IOException {
    try (Workspace first = files;
        ImageRegistry second = registry;
        TemporaryAccount third = ann;
        MultiUserCluster fourth = cluster) {}
  }

  @Test
  void aGangRunsInOneDigestWithItsFilesAndMounts() {
    Path script =
        cluster.write(
            "member.sh", "greet >/out/$RANK; id -un; echo $WEFT_IMAGE >/dev/stderr; sleep 600 &");

    Outcome run =
        cluster
            .as(
                ann,
                "run",
                "-n",
                2,
                "--gang",
                "--image",
                image,
                "--mount",
                cluster.data("") + ":/out:rw",
                "-f",
                script,
                "--",
                "sh",
                "member.sh")
            .succeeded();

    assertThat(run.stdout().lines()).containsExactly(ann.name(), ann.name());
    assertThat(run.stderr()).containsPattern("(/base@sha256:\\w{64})\n.*\\1\n");
    assertThat(cluster.data("1")).hasContent("hello from the image");
  }

  @Test
  void aShippedScriptThatCannotStartIsToldWhy() {
    Path windows = cluster.write("windows.sh", "if true\r\nthen :; fi\r\n");
    Path marked = cluster.write("marked.sh", "\ufeff#!/bin/sh\nexit 3\n");

    cluster
        .as(ann, "run", "--image", image, "-f", windows, "sh", "windows.sh")
        .refusedWith("windows.sh has Windows line ends");
    cluster
        .as(ann, "run", "--image", image, "-f", marked, "sh", "marked.sh")
        .refusedWith("marked.sh starts with a byte order mark");
  }

  @Test
  void whatCannotBeFetchedOrMountedIsNamed() {
    Outcome absent = cluster.as(ann, "run", "--image", image + "0", "--", "greet");
    Outcome forbidden =
        cluster.as(ann, "run", "--image", image, "--mount", "/etc:/x", "--", "greet");

    assertThat(absent.exitCode()).isEqualTo(125);
    assertThat(absent.stderr())
        .contains("Cannot fetch the image " + image + "0", "manifest unknown");
    assertThat(forbidden.exitCode()).isEqualTo(125);
    assertThat(forbidden.stderr()).contains("/etc may not be mounted", ImageKeys.MOUNTS.name());
  }

  /** So small a job would otherwise run inside its ApplicationMaster. */
  @Test
  void aStreamingJobsMapsRunInTheImageAndItsReducerOnTheNode() {
    assertThat(stream("maps", "mapreduce.map.env"))
        .containsExactly("hello from the image", "reduced on the node");
  }

  @Test
  void soCanItsReducerAndItsApplicationMaster() {
    assertThat(
            stream("all", "mapreduce.map.env", "mapreduce.reduce.env", "yarn.app.mapreduce.am.env"))
        .containsExactly("hello from the image", "reduced on base");
  }

  private static List<String> stream(String name, String... keys) {
    String variables =
        "YARN_CONTAINER_RUNTIME_TYPE=docker,YARN_CONTAINER_RUNTIME_DOCKER_IMAGE=%s,YARN_CONTAINER_RUNTIME_DOCKER_CLIENT_CONFIG=%s,YARN_CONTAINER_RUNTIME_DOCKER_MOUNTS=/etc/passwd:/etc/passwd:ro,%s:%3$s:rw"
            .formatted(image, logins.toUri(), cluster.data(""));
    Path reducer =
        cluster.write("reducer.sh", "cat; echo reduced on $(cat /etc/image || echo the node)");
    List<Object> words = new ArrayList<>(List.of("streaming", "-files", reducer));
    List.of(keys).forEach(key -> words.add("-D" + key + "=" + variables));
    words.addAll(
        List.of("-input", cluster.write("input", "a line\n"), "-output", cluster.data(name)));
    words.addAll(List.of("-mapper", "sh -c 'cat >/dev/null; greet'", "-reducer", "sh reducer.sh"));
    cluster.as(ann, words.toArray()).succeeded();
    return JobOutput.lines(cluster.data(name)).stream().map(String::strip).distinct().toList();
  }
}
