package io.weft.cli.demo;

import java.io.IOException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

/** An ordinary Hadoop job. It needs no jar, because every node's weft has these classes. */
final class WordCount {
  private WordCount() {}

  static Job job(Configuration configuration, Path input, Path output) throws IOException {
    Job job = Job.getInstance(configuration, "weft demo");
    job.setMapperClass(Words.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, input);
    FileInputFormat.setInputDirRecursive(job, true);
    FileOutputFormat.setOutputPath(job, output);
    return job;
  }

  static final class Words extends Mapper<LongWritable, Text, Text, LongWritable> {
    private static final Pattern WORD =
        Pattern.compile("[\\p{L}\\p{N}](?:[\\p{L}\\p{M}\\p{N}]|['\u2019](?=\\p{L}))*+");
    private static final LongWritable ONE = new LongWritable(1);

    private final Text word = new Text();

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      Matcher words = WORD.matcher(line.toString());
      while (words.find()) {
        word.set(words.group().toLowerCase(Locale.ROOT));
        context.write(word, ONE);
      }
    }
  }
}
