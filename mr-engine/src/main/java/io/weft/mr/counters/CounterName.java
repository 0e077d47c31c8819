package io.weft.mr.counters;

import java.util.Map;
import org.apache.hadoop.mapreduce.FileSystemCounter;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter;

/** A counter's group and its name in that group. */
public record CounterName(String group, String name) {
  private static final String INPUT = FileInputFormatCounter.class.getName();
  private static final String OUTPUT = FileOutputFormatCounter.class.getName();

  private static final Map<String, String> RENAMED_GROUPS =
      Map.of(
          "org.apache.hadoop.mapred.Task$Counter", TaskCounter.class.getName(),
          "org.apache.hadoop.mapred.JobInProgress$Counter", JobCounter.class.getName(),
          "FileSystemCounters", FileSystemCounter.class.getName(),
          "org.apache.hadoop.mapred.FileInputFormat$Counter", INPUT,
          "org.apache.hadoop.mapreduce.lib.input.FileInputFormat$Counter", INPUT,
          "org.apache.hadoop.mapred.FileOutputFormat$Counter", OUTPUT,
          "org.apache.hadoop.mapreduce.lib.output.FileOutputFormat$Counter", OUTPUT);

  /** Today's name for a counter that may be named as in Hadoop 1. */
  public static CounterName current(String group, String name) {
    // Hadoop does so whatever the group.
    return name.equals("MAP_INPUT_BYTES")
        ? new CounterName(INPUT, FileInputFormatCounter.BYTES_READ.name())
        : new CounterName(RENAMED_GROUPS.getOrDefault(group, group), name);
  }
}
