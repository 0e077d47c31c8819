package probe;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * Prints what its tasks find out about their JVMs. A finding is printed once if all tasks agree.
 *
 * <p>Its arguments are the mapper, {@code Everyday} or {@code Inquisitive}, and a new folder.
 */
public final class JvmProbe extends Configured implements Tool {
  private static final int MAPS = 3;

  public static void main(String[] arguments) throws Exception {
    System.exit(ToolRunner.run(new JvmProbe(), arguments));
  }

  @Override
  public int run(String[] arguments) throws Exception {
    Path folder = new Path(arguments[1]);
    FileSystem files = folder.getFileSystem(getConf());
    try (var input = files.create(new Path(folder, "in"))) {
      input.writeBytes("line\n".repeat(MAPS));
    }
    files.mkdirs(new Path(folder, "late"));
    Job job = Job.getInstance(getConf(), "JVM probe");
    job.setJarByClass(JvmProbe.class);
    job.setInputFormatClass(NLineInputFormat.class);
    job.setMapperClass(Class.forName("probe." + arguments[0]).asSubclass(Mapper.class));
    job.setReducerClass(Reducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    job.setMaxMapAttempts(1);
    job.getConfiguration().set("probe.job", "from the job");
    job.getConfiguration()
        .set("probe.late", files.makeQualified(new Path(folder, "late")).toString());
    job.getCredentials().addSecretKey(new Text("probe"), "hush".getBytes(StandardCharsets.UTF_8));
    NLineInputFormat.addInputPath(job, new Path(folder, "in"));
    FileOutputFormat.setOutputPath(job, new Path(folder, "out"));
    if (!job.waitForCompletion(true)) {
      return 1;
    }
    new TreeSet<>(lines(files, new Path(folder, "out/part-*"))).forEach(System.out::println);
    List<String> late = lines(files, new Path(folder, "late/*"));
    System.out.println("written by shutdown hooks\t" + late.size());
    System.out.println("processes whose hooks ran\t" + new TreeSet<>(late).size());
    return 0;
  }

  private static List<String> lines(FileSystem files, Path pattern) throws IOException {
    List<String> lines = new ArrayList<>();
    for (FileStatus file : files.globStatus(pattern)) {
      try (BufferedReader reader =
          new BufferedReader(
              new InputStreamReader(files.open(file.getPath()), StandardCharsets.UTF_8))) {
        reader.lines().forEach(lines::add);
      }
    }
    return lines;
  }
}
