package io.weft.system.compat.probe;

import java.io.IOException;
import java.net.URL;
import java.net.URLStreamHandlerFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.logging.Filter;
import java.util.logging.Logger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.slf4j.LoggerFactory;

/** A job whose maps do what each line of their input says, and write what they found. */
public final class Probe extends Configured implements Tool {
  private static int calls;
  private static byte[] hoard;

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new Probe(), arguments));
  }

  @Override
  public int run(String[] arguments) throws Exception {
    Job job = Job.getInstance(getConf(), "probe");
    job.setJarByClass(Probe.class);
    job.setMapperClass(Obey.class);
    job.setOutputKeyClass(Finding.class);
    job.setOutputValueClass(NullWritable.class);
    FileInputFormat.addInputPath(job, new Path(arguments[0]));
    FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** A key class of the job's own. */
  public static final class Finding extends Text {}

  public static final class Obey extends Mapper<Object, Text, Finding, NullWritable> {
    @Override
    protected void map(Object offset, Text line, Context context)
        throws IOException, InterruptedException {
      String[] words = line.toString().split(" ", 2);
      Finding finding = new Finding();
      finding.set(String.valueOf(perform(words[0], words[1], context)));
      context.write(finding, NullWritable.get());
    }

    private static Object perform(String verb, String object, Context context) throws IOException {
      return switch (verb) {
        case "count" -> ++calls;
        case "hoard" -> hoard(Integer.parseInt(object));
        case "pin" -> pinClasses();
        case "process" -> "process " + Paths.get("").toAbsolutePath();
        case "input" -> ((FileSplit) context.getInputSplit()).getPath().getName();
        case "origin" -> origin(object);
        case "log" -> log(object);
        case "read" -> Files.readString(Paths.get(object));
        case "variable" -> System.getenv(object);
        case "property" -> System.getProperty(object);
        case "setting" -> new Configuration().get(object);
        case "register" -> registerUrlHandlers();
        case "exit-once" -> exitIf(context.getTaskAttemptID().getId() == 0);
        case "native" -> callNative(object);
        default -> throw new IOException("Unknown verb " + verb);
      };
    }

    private static int hoard(int bytes) {
      hoard = new byte[bytes];
      return hoard.length;
    }

    private static String pinClasses() {
      Logger root = Logger.getGlobal();
      Filter earlier = root.getFilter();
      root.setFilter(record -> earlier == null || earlier.isLoggable(record));
      return "pinned";
    }

    /** By reflection, so that the class does not show it. */
    private static String registerUrlHandlers() throws IOException {
      try {
        URL.class
            .getMethod("setURLStreamHandlerFactory", URLStreamHandlerFactory.class)
            .invoke(null, (URLStreamHandlerFactory) protocol -> null);
        return "registered";
      } catch (ReflectiveOperationException e) {
        throw new IOException(e);
      }
    }

    private static String origin(String className) throws IOException {
      try {
        Class<?> type = Class.forName(className);
        return new Path(type.getProtectionDomain().getCodeSource().getLocation().getPath())
            .getName();
      } catch (ClassNotFoundException e) {
        throw new IOException(e);
      }
    }

    private static String log(String message) {
      LoggerFactory.getLogger(Probe.class).info(message);
      return "logged";
    }

    /** By name, so that it comes to light only when a task runs it. */
    private static Object callNative(String library) throws IOException {
      try {
        return Class.forName(Probe.class.getPackageName() + ".Native")
            .getMethod("call", String.class)
            .invoke(null, library);
      } catch (ReflectiveOperationException e) {
        throw new IOException(e);
      }
    }

    private static String exitIf(boolean wanted) {
      if (wanted) {
        System.exit(0);
      }
      return "survived";
    }
  }
}
