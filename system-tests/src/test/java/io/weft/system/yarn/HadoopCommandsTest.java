package io.weft.system.yarn;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.system.cluster.Distribution;
import io.weft.system.cluster.JobJar;
import io.weft.system.cluster.JobOutput;
import io.weft.system.cluster.Outcome;
import io.weft.system.cluster.TestCluster;
import io.weft.system.cluster.Workspace;
import io.weft.system.yarn.driver.Describe;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.examples.WordCount;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Scripts and programs that were written for Hadoop, on a cluster whose bridge is off. */
@Tag("slow")
class HadoopCommandsTest {
  private static final Workspace WORKSPACE = TestCluster.shared().workspace();
  private static final YarnShell SHELL = new YarnShell(WORKSPACE);
  private static final Path EXAMPLES = JobJar.sourceOf(WordCount.class);

  private final Path folder = WORKSPACE.newPath("script");
  private final Path input = WORKSPACE.write(folder.resolve("in"), "pear\napple\n");
  private final Path output = folder.resolve("out");

  @Test
  void aDriverHasTheJvmThatHadoopsVariablesAskFor() {
    WORKSPACE.write(folder.resolve("extra/common-version-info.properties"), "mine");
    WORKSPACE.write(
        folder.resolve("site/hadoop-env.sh"),
        "export JAVA_HOME=/no/such/jdk HADOOP_OPTS=-Dcolour=green HADOOP_HEAPSIZE=500");
    WORKSPACE.write(
        folder.resolve("site/mapred-site.xml"),
        """
        <configuration>
          <property><name>mapreduce.framework.name</name><value>local</value></property>
        </configuration>
        """);
    Path jar = JobJar.build(WORKSPACE, Describe.class);

    assertThat(
            run(
                "HADOOP_CLASSPATH=extra HADOOP_HEAPSIZE_MAX=300m YARN_OPTS=-Dcolour=red yarn jar "
                    + jar))
        .isEqualTo("framework=yarn\nheap=3\ncolour=red\nexported=true\nopen=true\nfirst=hadoop\n");
    assertThat(
            run(
                "HADOOP_USER_CLASSPATH_FIRST=true HADOOP_CLASSPATH=extra:%s hadoop --config site %s"
                    .formatted(jar, Describe.class.getName())))
        .isEqualTo("framework=yarn\nheap=5\ncolour=green\nexported=true\nopen=true\nfirst=mine\n");
  }

  @Test
  void aDriverMayBringItsOwnCopyOfALibraryOfHadoops() {
    Path jar = JobJar.build(WORKSPACE, Describe.class, StringUtils.class);
    String command = "hadoop jar %s %s".formatted(jar, StringUtils.class.getName());

    assertThat(run(command)).contains("/lib/shared/");
    assertThat(run("HADOOP_USE_CLIENT_CLASSLOADER=true " + command)).contains("/weft-jar");
  }

  @Test
  void aStreamingScriptRunsAndIsFollowedAsOnHadoop() {
    WORKSPACE.write(folder.resolve("upper.sh"), "#!/bin/sh\ntr a-z A-Z\n");

    String printed =
        run(
            """
            chmod +x upper.sh
            hadoop jar "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar \
              -input in -output out -file upper.sh -mapper upper.sh -reducer cat 2>log
            cat log
            hadoop fs -cat 'out/part-*'
            mapred job -status "$(grep -o -m 1 'job_[0-9_]*$' log)"
            TERM=xterm SHELL=/bin/sh script -qec 'yarn application -list -appStates ALL' /dev/null
            """);

    assertThat(printed)
        .containsPattern("The url to track the job: http://\\S+/proxy/application_\\d+_\\d+/\n")
        .contains("APPLE\t\nPEAR\t\n", "Job state: SUCCEEDED", "Total number of applications")
        .doesNotContain("\u001b");
  }

  @Test
  void filesAreShippedThoughTheClustersFolderIsNotOnTheDefaultFileSystem() {
    WORKSPACE.write(folder.resolve("far"), "from the default\n");
    WORKSPACE.write(folder.resolve("near"), "from the driver\n");

    run(
        """
        tar cf packed.tar near
        mapred streaming -D fs.defaultFS=viewfs://test/ -D fs.viewfs.mounttable.test.link./data="file://$PWD" \
          -files viewfs://test/data/far#one,near#two -archives packed.tar#three -D mapreduce.job.maps=1 \
          -numReduceTasks 0 -input /data/in -output /data/out -mapper 'cat one two three/near'
        """);

    assertThat(JobOutput.lines(output))
        .containsExactly("from the default\t", "from the driver\t", "from the driver\t");
  }

  @Test
  void aProgramWithOnlyHadoopsJarsReachesWeftThroughTheConfigurationFolder() {
    String hadoop = "%1$s/lib/shared/*:%1$s/lib/borrowed/*".formatted(Distribution.ROOT);

    // With a bridge, the folder has an address here that is of no use to weft's own client.
    String bridge = "-Dyarn.resourcemanager.address=127.0.0.1:1";

    Outcome job =
        SHELL
            .java(
                hadoop + ":" + EXAMPLES, List.of(WordCount.class.getName(), bridge, input, output))
            .awaitExit();

    assertThat(job.succeeded().stdout()).contains("Submitted application application_");
    assertThat(JobOutput.lines(output)).containsExactly("apple\t1", "pear\t1");
  }

  @Test
  void onlyAJobThatAsksForItRunsInTheDriver() {
    String wordCount = WordCount.class.getName();

    assertThat(run("hadoop jar %s wordcount -jt local in local 2>&1".formatted(EXAMPLES)))
        .contains("Running job: job_local");
    assertThat(
            run(
                "java -cp \"$(env -u HADOOP_CONF_DIR hadoop classpath):%s\" %s in out 2>&1"
                    .formatted(EXAMPLES, wordCount)))
        .contains("Submitted application application_");
  }

  @Test
  void distcpAndVersionNeedNoHadoop() {
    assertThat(run("hadoop version; hadoop --loglevel WARN distcp in out 2>&1"))
        .startsWith("Hadoop 3.")
        .doesNotContain(" INFO ");
    assertThat(output).hasSameTextualContentAs(input);
  }

  @Test
  void otherVerbsGoToAnInstalledHadoopOrAreRefused() {
    WORKSPACE.write(folder.resolve("real/bin/hadoop"), "#!/bin/sh\nprintf '<%s>' \"$@\"\n");

    assertThat(
            run(
                """
                chmod +x real/bin/hadoop
                PATH=$PATH:$PWD/real/bin hadoop --loglevel WARN archive 'a b'
                HADOOP_HOME=real hadoop key list
                """))
        .isEqualTo("<--loglevel><WARN><archive><a b><key><list>");
    SHELL.run("yarn timelineserver").refusedWith("weft has no 'yarn timelineserver'");
    SHELL.run("hadoop no.such.Main").refusedWith("no class no.such.Main", "HADOOP_CLASSPATH");
  }

  @Test
  void weftEnvSaysWhatTheBridgeWouldAdd() {
    assertThat(WORKSPACE.weft("env").succeeded().stderr()).contains("weft.bridge.enabled");
  }

  private String run(String script) {
    return SHELL.run("cd \"$1\"\n" + script, folder).succeeded().stdout();
  }
}
