package io.weft.mr.task;

import static io.weft.mr.task.TaskContext.untyped;

import com.google.common.io.CountingInputStream;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.SerializationFactory;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskCounter;

/** Reads job.split, in which each split follows the name of its class. */
final class SplitFile {
  private SplitFile() {}

  static Object read(Path file, long offset, TaskContext task)
      throws IOException, ClassNotFoundException {
    JobConf job = task.getJobConf();
    try (FileInputStream raw = new FileInputStream(file.toFile())) {
      raw.skipNBytes(offset);
      CountingInputStream counted = new CountingInputStream(new BufferedInputStream(raw));
      DataInputStream in = new DataInputStream(counted);
      Class<Object> type = untyped(job.getClassByName(Text.readString(in)));
      Deserializer<Object> deserializer = new SerializationFactory(job).getDeserializer(type);
      deserializer.open(in);
      Object split = deserializer.deserialize(null);
      task.reporter().count(TaskCounter.SPLIT_RAW_BYTES, counted.getCount());
      return split;
    }
  }
}
