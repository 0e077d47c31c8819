package samples;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Mapper;

/** A mapper that does what each line of its input says, and writes what it found. */
public class Scripted extends Mapper<Object, Text, Text, NullWritable> {
  private static int calls;

  @Override
  protected void map(Object offset, Text line, Context context)
      throws IOException, InterruptedException {
    String[] words = line.toString().split(" ", -1);
    Object found = perform(words[0], words[words.length - 1], context);
    context.write(new Text(String.valueOf(found)), NullWritable.get());
  }

  private static Object perform(String verb, String object, Context context)
      throws IOException, InterruptedException {
    Configuration job = context.getConfiguration();
    return switch (verb) {
      case "count" -> ++calls;
      case "property" -> System.setProperty(object, "set");
      case "configure" -> swap(job, object);
      case "locale" -> swapLocale();
      case "create" -> new File(object).createNewFile();
      case "delete" -> new File(object).delete();
      case "checksums" -> swapChecksums(job);
      case "read" -> firstLine(job, object);
      case "watch" -> showLoader();
      case "load" -> load(object);
      case "leak" -> leakThread();
      case "counters" -> makeCounters(context, Integer.parseInt(object));
      case "crash" -> crashAnotherThread();
      case "hang" -> hang(context);
      case "fail" -> fail(object);
      default -> verb;
    };
  }

  /** The properties are all that this copy of the class has in common with the test. */
  @SuppressWarnings("unchecked")
  private static boolean showLoader() {
    var seen =
        (List<WeakReference<ClassLoader>>) System.getProperties().get(Scripted.class.getName());
    return seen.add(new WeakReference<>(Scripted.class.getClassLoader()));
  }

  /** Takes whatever goes wrong for a missing class, as code with optional parts does. */
  private static String load(String className) {
    try {
      return Class.forName(className).getSimpleName();
    } catch (Throwable e) {
      return "missing";
    }
  }

  private static String swap(Configuration job, String key) {
    String before = job.get(key);
    job.set(key, "set");
    return before;
  }

  private static boolean swapLocale() {
    boolean wasChanged = Locale.getDefault().equals(Locale.KOREA);
    Locale.setDefault(Locale.KOREA);
    return wasChanged;
  }

  private static boolean swapChecksums(Configuration job) throws IOException {
    boolean before = FileSystem.getLocal(job).getVerifyChecksum();
    FileSystem.getLocal(job).setVerifyChecksum(false);
    return before;
  }

  private static String firstLine(Configuration job, String name) throws IOException {
    try (BufferedReader reader =
        new BufferedReader(
            new InputStreamReader(
                FileSystem.getLocal(job).open(new Path(name)), StandardCharsets.UTF_8))) {
      return reader.readLine();
    }
  }

  private static String leakThread() {
    Thread thread = new Thread(LockSupport::park, "forgotten");
    thread.start();
    return thread.getName();
  }

  private static String crashAnotherThread() throws InterruptedException {
    Thread thread =
        new Thread(
            () -> {
              throw new OutOfMemoryError("in a helper");
            });
    thread.start();
    thread.join();
    return "carried on";
  }

  private static int makeCounters(Context context, int count) {
    for (int i = 0; i < count; i++) {
      context.getCounter("many", "counter " + i).increment(1);
    }
    return count;
  }

  /** Returns as if nothing had happened when it is interrupted, as streaming does. */
  private static String hang(Context context) {
    context.setStatus("hanging");
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException e) {
      return "woken";
    }
    return "released";
  }

  private static String fail(String message) {
    System.err.println("last words");
    throw new RuntimeException("wrapped", new IllegalArgumentException(message));
  }
}
