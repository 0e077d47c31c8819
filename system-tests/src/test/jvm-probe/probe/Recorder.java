package probe;

import java.io.File;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** A mapper that writes down the answer to each of its questions, or how asking failed. */
abstract class Recorder extends Mapper<Object, Text, Text, Text> {
  Context task;

  abstract void ask() throws IOException, InterruptedException;

  @Override
  protected void map(Object offset, Text line, Context context)
      throws IOException, InterruptedException {
    task = context;
    ask();
  }

  void record(String question, Callable<?> answer) throws IOException, InterruptedException {
    String text;
    try {
      text = String.valueOf(answer.call());
    } catch (Exception | LinkageError e) {
      text = "throws " + e.getClass().getName();
    }
    text =
        text.replace(new File("").getAbsolutePath(), "$PWD")
            .replace(task.getTaskAttemptID().toString(), "$ATTEMPT");
    task.write(new Text(question), new Text("[" + text + "]"));
  }
}
