package probe;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsUrlStreamHandlerFactory;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.mapreduce.lib.db.DBConfiguration;
import org.apache.hadoop.mapreduce.lib.join.TupleWritable;
import org.apache.hadoop.util.ShutdownHookManager;

/** Asks what only a JVM of the task's own can answer as YARN's does, as well. */
public final class Inquisitive extends Everyday {
  private static final String DATABASE = "jdbc:probe:";

  @Override
  void ask() throws IOException, InterruptedException {
    super.ask();
    loaders();
    registries();
    process();
  }

  private void loaders() throws IOException, InterruptedException {
    ClassLoader own = Inquisitive.class.getClassLoader();
    record("own loader is the system's", () -> own == ClassLoader.getSystemClassLoader());
    record("own loader is Hadoop's", () -> own == Configuration.class.getClassLoader());
    record(
        "TupleWritable of own type",
        () ->
            WritableUtils.clone(
                        new TupleWritable(new Writable[] {new OwnKey()}), task.getConfiguration())
                    .get(0)
                instanceof OwnKey);
    record("JavaSerialization of own type", () -> throughJavaSerialization() instanceof OwnKey);
    record(
        "DBConfiguration with a driver in -libjars",
        () -> {
          Configuration settings = new Configuration(false);
          DBConfiguration.configureDB(settings, "database.RefusingDriver", DATABASE);
          return refusal(new DBConfiguration(settings)::getConnection);
        });
  }

  private void registries() throws IOException, InterruptedException {
    record("DriverManager", () -> refusal(() -> DriverManager.getConnection(DATABASE)));
    record(
        "URL handlers can be set",
        () -> {
          URL.setURLStreamHandlerFactory(new FsUrlStreamHandlerFactory());
          return true;
        });
    record("before a default resource", () -> task.getConfiguration().get("probe.default"));
    Configuration.addDefaultResource("probe-default.xml");
    record("after a default resource", () -> task.getConfiguration().get("probe.default"));
  }

  private void process() throws IOException, InterruptedException {
    String pid = Long.toString(ProcessHandle.current().pid());
    record("variable is set: JVM_PID", () -> System.getenv("JVM_PID") != null);
    record("container", () -> System.getenv("CONTAINER_ID").startsWith("container_"));
    record(
        "log folder",
        () -> System.getenv("LOG_DIRS").equals(System.getProperty("yarn.app.container.log.dir")));
    record(
        "heap",
        () ->
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(argument -> argument.startsWith("-Xmx"))
                .toList());
    for (String key : List.of("probe.job", "mapreduce.task.attempt.id")) {
      Configuration file = new Configuration(false);
      file.addResource("job.xml");
      record("job.xml: " + key, () -> file.get(key));
    }
    Path late = new Path(task.getConfiguration().get("probe.late"), pid);
    FileSystem files = late.getFileSystem(task.getConfiguration());
    Runtime.getRuntime().addShutdownHook(new Thread(() -> write(files, late, pid)));
    ShutdownHookManager.get().addShutdownHook(() -> write(files, late.suffix("b"), pid), 100);
  }

  private Object throughJavaSerialization() throws IOException {
    Configuration settings = new Configuration(false);
    settings.set("io.serializations", "org.apache.hadoop.io.serializer.JavaSerialization");
    SerializationFactory factory = new SerializationFactory(settings);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Serializer<OwnKey> out = factory.getSerializer(OwnKey.class);
    out.open(bytes);
    out.serialize(new OwnKey());
    out.close();
    Deserializer<OwnKey> in = factory.getDeserializer(OwnKey.class);
    in.open(new ByteArrayInputStream(bytes.toByteArray()));
    return in.deserialize(null);
  }

  private static String refusal(Callable<?> connecting) throws Exception {
    try {
      return String.valueOf(connecting.call());
    } catch (SQLException e) {
      return e.getMessage();
    }
  }

  private static void write(FileSystem files, Path file, String line) {
    try (var out = files.create(file)) {
      out.writeBytes(line);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
