package io.weft.mr.worker;

import io.weft.mr.fs.FastLocalFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Makes jobs over small text files, and reads what they wrote. */
public final class TestJobs {
  /** Copied, since parsing Hadoop's defaults takes longer than most of these jobs. */
  private static final JobConf DEFAULTS = new JobConf();

  static {
    FastLocalFileSystem.configure(DEFAULTS);
  }

  private TestJobs() {}

  /** Reads {@code root/in}, which gets a file for each text, and writes {@code root/out}. */
  public static Job over(Path root, String... texts) throws IOException {
    Path input = Files.createDirectories(root.resolve("in"));
    for (int i = 0; i < texts.length; i++) {
      Files.writeString(input.resolve(i + ".txt"), texts[i]);
    }
    Job job = Job.getInstance((Configuration) DEFAULTS);
    job.getConfiguration().set(FileInputFormat.INPUT_DIR, "file:" + input);
    job.getConfiguration().set(FileOutputFormat.OUTDIR, "file:" + root.resolve("out"));
    return job;
  }

  /** The content of each file below the folder, but for checksums and markers. */
  public static Map<String, String> files(Path folder) throws IOException {
    Map<String, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (!file.getFileName().toString().matches("[._].*")) {
          contents.put(folder.relativize(file).toString(), Files.readString(file));
        }
      }
    }
    return contents;
  }
}
