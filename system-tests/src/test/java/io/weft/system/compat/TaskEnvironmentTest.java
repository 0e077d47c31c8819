package io.weft.system.compat;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.core.Context;
import com.google.common.base.Joiner;
import com.google.protobuf.ByteString;
import io.netty.util.NetUtil;
import io.weft.common.testing.Prerequisites;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.RunningCommand;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.compat.probe.Native;
import io.weft.system.compat.probe.Probe;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.lang3.StringUtils;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;

/** What a task finds around it, and what it cannot do to the others. */
@Tag("slow")
class TaskEnvironmentTest {
  private static final String IN_WORKERS = "-Dmapreduce.job.ubertask.enable=false";

  private final Workspace workspace = TestCluster.shared().workspace();
  private final Path input = workspace.newPath("input");
  private final Path output = workspace.newPath("output");

  @Test
  void aJobHasItsOwnLibrariesFilesOptionsAndVariables() throws IOException {
    Path jar =
        JobJar.build(
            workspace,
            Probe.class,
            Joiner.class,
            ByteString.class,
            NetUtil.class,
            Logger.class,
            LoggerContext.class,
            Context.class);
    List<Class<?>> bundled = List.of(Joiner.class, ByteString.class, NetUtil.class, Logger.class);
    List<String> script = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (Class<?> type : bundled) {
      script.add("origin " + type.getName());
      expected.add(JobJar.sourceOf(type).getFileName().toString());
    }
    script.addAll(
        List.of(
            "origin " + Assertions.class.getName(),
            "origin " + StringUtils.class.getName(),
            "log through-its-own-logger",
            "read note",
            "read bundle/inside.txt",
            "variable GREETING",
            "property sample.option"));
    expected.addAll(
        List.of(
            JobJar.sourceOf(Assertions.class).getFileName().toString(),
            JobJar.sourceOf(StringUtils.class).getFileName().toString(),
            "logged",
            "a cached file",
            "an archived file",
            "hello " + System.getProperty("user.name"),
            "two words"));
    workspace.write(input.resolve("script"), String.join("\n", script));

    run(
            jar,
            "-Dmapreduce.job.user.classpath.first=true",
            "-Dmapreduce.map.env=GREETING=hello $USER",
            "-Dmapreduce.map.java.opts=-Xmx200m -Dsample.option='two words'",
            "-files",
            workspace.write(workspace.newPath("file"), "a cached file") + "#note",
            "-archives",
            archiveOf("inside.txt", "an archived file") + "#bundle",
            "-libjars",
            JobJar.sourceOf(Assertions.class))
        .succeeded();

    assertThat(JobOutput.lines(output)).containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theJobsGuavaWinsAndSoDoesItsCopyOfHadoopsLibrariesIfItAsks(boolean ownLoader)
      throws IOException {
    workspace.write(
        input.resolve("script"),
        "origin %s\norigin %s".formatted(Joiner.class.getName(), StringUtils.class.getName()));
    Path guava = Files.copy(JobJar.sourceOf(Joiner.class), Path.of(input + "-guava.jar"));
    Path lang = Files.copy(JobJar.sourceOf(StringUtils.class), Path.of(input + "-lang.jar"));

    run(
            JobJar.build(workspace, Probe.class),
            "-Dmapreduce.job.classloader=" + ownLoader,
            "-libjars",
            guava + "," + lang)
        .succeeded();

    assertThat(JobOutput.lines(output))
        .containsExactlyInAnyOrder(
            guava.getFileName().toString(),
            (ownLoader ? lang : JobJar.sourceOf(StringUtils.class)).getFileName().toString());
  }

  @Test
  void theSitesClassPathAddsItsLibrariesButNotAnotherHadoop() throws IOException {
    Path libraries = Files.createDirectory(workspace.newPath("site libraries"));
    Path otherHadoop = Files.createDirectory(workspace.newPath("hadoop"));
    Files.copy(JobJar.sourceOf(Assertions.class), libraries.resolve("wanted.jar"));
    Files.copy(JobJar.sourceOf(Assertions.class), otherHadoop.resolve("hadoop-common-2.7.jar"));
    workspace.write(input.resolve("script"), "origin " + Assertions.class.getName());

    run(
            JobJar.build(workspace, Probe.class),
            "-Dmapreduce.map.env=LIBRARIES=" + libraries,
            "-Dmapreduce.application.classpath=/usr/hdp/${hdp.version}/`x\"/*, %s/*:{{LIBRARIES}}/*"
                .formatted(otherHadoop))
        .succeeded();

    assertThat(JobOutput.lines(output)).containsExactly("wanted.jar");
  }

  @Test
  void aNodeWithoutSiteFilesGivesTasksTheSubmitters() {
    Path conf = workspace.newPath("conf");
    workspace.write(
        conf.resolve("core-site.xml"),
        "<configuration><property><name>site</name><value>a&lt;b</value></property></configuration>");
    workspace.write(input.resolve("script"), "setting site\nsetting job");
    ProcessBuilder job =
        workspace.command("jar", JobJar.build(workspace, Probe.class), "-Djob=set", input, output);
    job.environment().put("WEFT_CONF_DIR", conf.toString());

    workspace.start(job).awaitExit().succeeded();

    assertThat(JobOutput.lines(output)).containsExactly("a<b", "null");
  }

  @Test
  void aJobThatCanTellInAWayThatNoClassShowsLosesNoAttempt() {
    for (String name : List.of("first", "second", "third")) {
      workspace.write(input.resolve(name), "register handlers");
    }

    Outcome job =
        run(JobJar.build(workspace, Probe.class), "-Dmapreduce.map.maxattempts=1").succeeded();

    assertThat(JobOutput.lines(output)).hasSize(3);
    assertThat(job.stderr()).contains("succeeded in a new one").doesNotContain("Failed map tasks");
  }

  @Test
  void aTaskThatCallsExitFailsAloneAndIsToldSo() {
    workspace.write(input.resolve("exits"), "exit-once now");
    workspace.write(input.resolve("counts"), "count it");

    Outcome job = run(JobJar.build(workspace, Probe.class), IN_WORKERS).succeeded();

    assertThat(JobOutput.lines(output)).containsExactlyInAnyOrder("survived", "1");
    assertThat(job.stderr()).contains("System.exit");
    assertThat(job.counter("Launched map tasks")).isEqualTo(3);
  }

  @Test
  void everyTaskCanLoadAndCallAJniLibrary() throws IOException {
    Prerequisites.require(Files.isExecutable(Path.of("/usr/bin/gcc")), "a C compiler");
    Path source =
        workspace.write(
            workspace.newPath("native").resolve("answer.c"),
            "int Java_%s_answer(void) { return 42; }"
                .formatted(Native.class.getName().replace('.', '_')));
    Path library = source.resolveSibling("libanswer.so");
    RunningCommand compiler =
        workspace.start(
            new ProcessBuilder(
                "gcc", "-shared", "-fPIC", "-o", library.toString(), source.toString()));
    compiler.awaitExit().succeeded();
    workspace.write(input.resolve("first"), "native answer");
    workspace.write(input.resolve("second"), "native answer");

    Outcome job = run(JobJar.build(workspace, Probe.class), "-files", library).succeeded();

    assertThat(JobOutput.lines(output)).containsExactly("42", "42");
    assertThat(job.stderr())
        .contains("java.lang.System.loadLibrary")
        .doesNotContain("Failed map tasks");
  }

  @Test
  void thousandsOfTasksWithACustomKeyAndStaticDataShareAFewSmallJvms() {
    int tasks = 2000;
    for (int i = 0; i < tasks; i++) {
      workspace.write(input.resolve("task" + i), "count it\nhoard 1000000\nprocess id\ninput name");
    }

    Outcome job =
        run(JobJar.build(workspace, Probe.class), IN_WORKERS, "-Dmapreduce.map.memory.mb=384")
            .succeeded();

    List<String> lines = JobOutput.lines(output);
    assertThat(Collections.frequency(lines, "1")).isEqualTo(tasks);
    assertThat(lines.stream().filter(line -> line.startsWith("task")).distinct()).hasSize(tasks);
    assertThat(lines.stream().filter(line -> line.startsWith("process")).distinct())
        .hasSizeLessThan(20);
    assertThat(job.stderr()).doesNotContain("Failed map tasks");
  }

  @Test
  void staticDataThatCannotBeFreedNeverCostsALaterTaskItsHeap() {
    int tasks = 8;
    for (int i = 0; i < tasks; i++) {
      workspace.write(input.resolve("task" + i), "hoard 50000000\npin classes");
    }

    Outcome job =
        run(
                JobJar.build(workspace, Probe.class),
                IN_WORKERS,
                "-Dmapreduce.map.memory.mb=384",
                "-Dmapreduce.job.running.map.limit=1")
            .succeeded();

    assertThat(Collections.frequency(JobOutput.lines(output), "pinned")).isEqualTo(tasks);
    assertThat(job.stderr()).doesNotContain("Failed map tasks");
  }

  private Outcome run(Path jar, Object... options) {
    List<Object> arguments = new ArrayList<>(List.of("jar", jar));
    arguments.addAll(List.of(options));
    arguments.addAll(List.of(input, output));
    return workspace.weft(arguments.toArray());
  }

  private Path archiveOf(String name, String content) throws IOException {
    Path archive = Path.of(workspace.newPath("archive") + ".zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(archive))) {
      zip.putNextEntry(new ZipEntry(name));
      zip.write(content.getBytes(StandardCharsets.UTF_8));
    }
    return archive;
  }
}
