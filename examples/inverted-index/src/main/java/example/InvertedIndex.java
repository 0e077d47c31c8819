package example;

import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Lists, for each word, the files that it occurs in. It uses nothing but Hadoop's API. */
public final class InvertedIndex extends Configured implements Tool {
  private static final String SHORTEST_WORD = "index.shortest-word";

  /** Turns a line into pairs of a word and the name of the line's file. */
  public static final class WordsOfLine extends Mapper<LongWritable, Text, Text, Text> {
    private static final Pattern WORD = Pattern.compile("\\p{L}+");

    private final Text word = new Text();
    private final Text file = new Text();
    private int shortestWord;

    @Override
    protected void setup(Context context) {
      file.set(((FileSplit) context.getInputSplit()).getPath().getName());
      shortestWord = context.getConfiguration().getInt(SHORTEST_WORD, 1);
    }

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Matcher words = WORD.matcher(line.toString().toLowerCase(Locale.ROOT));
      while (words.find()) {
        if (words.group().length() < shortestWord) {
          context.getCounter("Index", "Short words").increment(1);
        } else {
          word.set(words.group());
          context.write(word, file);
        }
      }
    }
  }

  /** Gets all the pairs of one word together. */
  public static final class FilesOfWord extends Reducer<Text, Text, Text, Text> {
    @Override
    protected void reduce(Text word, Iterable<Text> files, Context context)
        throws IOException, InterruptedException {
      Set<String> distinct = new TreeSet<>();
      // One Text is reused for all the values, so keep copies of it.
      files.forEach(file -> distinct.add(file.toString()));
      context.write(word, new Text(String.join(" ", distinct)));
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 2) {
      System.err.println("Arguments: [-D " + SHORTEST_WORD + "=N] INPUT OUTPUT");
      return 2;
    }
    Job job = Job.getInstance(getConf(), "inverted index");
    job.setJarByClass(InvertedIndex.class);
    job.setMapperClass(WordsOfLine.class);
    job.setReducerClass(FilesOfWord.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(Text.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** ToolRunner takes -D, -files, -libjars and -archives out of the arguments. */
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new InvertedIndex(), args));
  }
}
