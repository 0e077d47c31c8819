package probe;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.TimeZone;
import org.apache.commons.cli.Options;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableName;
import org.apache.hadoop.ipc.CallerContext;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Asks only what a JVM can answer as YARN's does even though it runs other tasks too. */
public class Everyday extends Recorder {
  private static final ThreadLocal<Integer> PER_THREAD = ThreadLocal.withInitial(() -> 0);
  private static int calls;

  @Override
  void ask() throws IOException, InterruptedException {
    configuration();
    classes();
    thread();
    propertiesAndVariables();
    identity();
    files();
    tracesOfOtherTasks();
  }

  private void configuration() throws IOException, InterruptedException {
    for (String key : List.of("probe.core", "probe.job", "fs.defaultFS", "io.bytes.per.checksum")) {
      record("new Configuration: " + key, () -> new Configuration().get(key));
    }
    record("new JobConf: probe.mapred", () -> new JobConf().get("probe.mapred"));
    record("new YarnConfiguration: probe.yarn", () -> new YarnConfiguration().get("probe.yarn"));
    Configuration job = task.getConfiguration();
    for (String key :
        List.of(
            "probe.core",
            "probe.job",
            "mapred.task.id",
            "mapreduce.framework.name",
            "mapreduce.job.application.attempt.id",
            "mapreduce.job.maps",
            "mapreduce.job.skiprecords",
            "mapreduce.task.attempt.id",
            "mapreduce.task.ismap")) {
      record("task's configuration: " + key, () -> job.get(key));
    }
    for (String key :
        List.of(
            "mapreduce.cluster.local.dir",
            "mapreduce.job.cache.local.archives",
            "mapreduce.job.cache.local.files",
            "mapreduce.job.dir",
            "mapreduce.job.id",
            "mapreduce.job.jar",
            "mapreduce.job.local.dir",
            "mapreduce.job.user.name",
            "mapreduce.task.id",
            "mapreduce.task.output.dir",
            "mapreduce.task.partition")) {
      record("task's configuration has: " + key, () -> job.get(key) != null);
    }
  }

  private void classes() throws IOException, InterruptedException {
    ClassLoader own = Everyday.class.getClassLoader();
    record("context loader is own", () -> Thread.currentThread().getContextClassLoader() == own);
    record("task's loader is own", () -> task.getConfiguration().getClassLoader() == own);
    record("new Configuration's loader is own", () -> new Configuration().getClassLoader() == own);
    for (String name :
        List.of("in-jar.txt", "in-classes.txt", "in-lib.txt", "in-libjars.txt", "cached.txt")) {
      record("resource: " + name, () -> text(own.getResourceAsStream(name)));
      record("system resource: " + name, () -> text(ClassLoader.getSystemResourceAsStream(name)));
    }
    record("copies of in-jar.txt", () -> Collections.list(own.getResources("in-jar.txt")).size());
    record("first of two resources", () -> text(own.getResourceAsStream("twice.txt")));
    record("core-site.xml is a resource", () -> own.getResource("core-site.xml") != null);
    record("own jar", () -> new File(origin(Everyday.class)).getName());
    record("own version", () -> Everyday.class.getPackage().getImplementationVersion());
    record("Hadoop's version", VersionInfo::getVersion);
    record(
        "java.class.path has the job's jar",
        () -> System.getProperty("java.class.path").contains("job.jar"));
    for (String name :
        List.of(
            "com.ctc.wstx.stax.WstxInputFactory",
            "com.fasterxml.jackson.databind.ObjectMapper",
            "com.google.common.base.Joiner",
            "com.google.gson.Gson",
            "io.netty.buffer.ByteBuf",
            "org.apache.avro.Schema",
            "org.apache.commons.io.IOUtils",
            "org.apache.commons.lang3.StringUtils",
            "org.apache.hadoop.hdfs.DistributedFileSystem",
            "org.apache.hadoop.thirdparty.protobuf.ByteString",
            "org.apache.http.client.HttpClient",
            "org.apache.log4j.Logger",
            "org.apache.zookeeper.ZooKeeper",
            "org.xerial.snappy.Snappy")) {
      record("class: " + name, () -> Class.forName(name, false, own) != null);
    }
    record(
        "a method of Hadoop's that takes a library's type",
        () ->
            new GenericOptionsParser(new Configuration(), new Options(), new String[] {"left"})
                .getCommandLine()
                .getArgList());
    record(
        "Hadoop finds own class by name",
        () -> WritableName.getClass("probe.Everyday", task.getConfiguration()) == Everyday.class);
    record(
        "comparator of own key", () -> WritableComparator.get(OwnKey.class).getClass().getName());
    record("java.lang is open", () -> String.class.getDeclaredField("value").trySetAccessible());
  }

  private void thread() throws IOException, InterruptedException {
    Thread thread = Thread.currentThread();
    record("thread", thread::getName);
    record("thread's group", () -> thread.getThreadGroup().getName());
    record("thread is a daemon", thread::isDaemon);
    record("thread's priority", thread::getPriority);
  }

  private void propertiesAndVariables() throws IOException, InterruptedException {
    for (String name :
        List.of(
            "hadoop.metrics.log.level",
            "hadoop.root.logfile",
            "hadoop.root.logger",
            "java.io.tmpdir",
            "java.net.preferIPv4Stack",
            "log4j.configuration",
            "user.dir",
            "yarn.app.container.log.filesize")) {
      record("property: " + name, () -> System.getProperty(name));
    }
    record(
        "java.library.path begins with",
        () -> System.getProperty("java.library.path").split(":", -1)[0]);
    for (String name :
        List.of(
            "HADOOP_CLIENT_OPTS",
            "HADOOP_ROOT_LOGGER",
            "MALLOC_ARENA_MAX",
            "PROBE_ADMIN",
            "PWD",
            "SHELL")) {
      record("variable: " + name, () -> System.getenv(name));
    }
    for (String name :
        List.of(
            "CLASSPATH",
            "HADOOP_CONF_DIR",
            "HADOOP_TOKEN_FILE_LOCATION",
            "HOME",
            "JAVA_HOME",
            "LD_LIBRARY_PATH",
            "LOCAL_DIRS",
            "LOCAL_USER_DIRS",
            "LOGNAME",
            "NM_HOST",
            "NM_HTTP_PORT",
            "NM_PORT",
            "STDERR_LOGFILE_ENV",
            "STDOUT_LOGFILE_ENV",
            "USER")) {
      record("variable is set: " + name, () -> System.getenv(name) != null);
    }
  }

  private void identity() throws IOException, InterruptedException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    Text secret = new Text("probe");
    record("user is the job's", () -> user.getShortUserName().equals(task.getUser()));
    record(
        "login user is the job's",
        () -> UserGroupInformation.getLoginUser().getShortUserName().equals(task.getUser()));
    record("authentication", user::getAuthenticationMethod);
    record("user's secret", () -> new String(user.getCredentials().getSecretKey(secret), UTF_8));
    record("job's secret", () -> new String(task.getCredentials().getSecretKey(secret), UTF_8));
    record("caller context", () -> CallerContext.getCurrent().getContext());
  }

  private void files() throws IOException, InterruptedException {
    for (String name : List.of("bundle", "job.jar", "job.jar/classes", "job.jar/lib", "tmp")) {
      record("is a folder: " + name, () -> new File(name).isDirectory());
    }
    record("cached file", () -> Files.readString(Path.of("cached.txt")));
    record("cached archive", () -> Files.readString(Path.of("bundle/in-lib.txt")));
    record("temporary files go to", () -> File.createTempFile("probe", "").getParent());
    record(
        "a child process is in",
        () -> text(new ProcessBuilder("pwd").start().getInputStream()).strip());
  }

  /** Each question changes what it asks about, for the next task to find. */
  private void tracesOfOtherTasks() throws IOException, InterruptedException {
    record("static field", () -> calls++);
    record("thread-local", PER_THREAD::get);
    PER_THREAD.set(1);
    record("changed property", () -> System.setProperty("probe.changed", "yes"));
    record("locale was changed", () -> Locale.getDefault().equals(Locale.KOREA));
    Locale.setDefault(Locale.KOREA);
    record("time zone was changed", () -> TimeZone.getDefault().getID().equals("Asia/Kathmandu"));
    TimeZone.setDefault(TimeZone.getTimeZone("Asia/Kathmandu"));
    record("file is new", () -> new File("mine").createNewFile());
    record("temporary file is new", () -> new File("tmp/mine").createNewFile());
    FileSystem local = FileSystem.getLocal(task.getConfiguration());
    record("file system's folder was changed", () -> local.getWorkingDirectory().isRoot());
    local.setWorkingDirectory(new org.apache.hadoop.fs.Path("/"));
    record(
        "task's configuration was changed",
        () -> task.getConfiguration().getBoolean("probe.changed", false));
    task.getConfiguration().setBoolean("probe.changed", true);
    record("background process still runs", this::leaveProcessBehind);
  }

  /** An orphan that holds a lock in the working folder, for as long as it lives. */
  private boolean leaveProcessBehind() throws IOException, InterruptedException {
    String script = "exec 9<.; flock -n 9 || exit 1; sleep 60 >/dev/null 2>&1 &";
    return new ProcessBuilder("sh", "-c", script).start().waitFor() != 0;
  }

  private static String origin(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().getPath();
  }

  private static String text(InputStream in) throws IOException {
    return new String(Objects.requireNonNull(in).readAllBytes(), UTF_8);
  }
}
