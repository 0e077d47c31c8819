package io.weft.cli.driver;

import io.weft.cli.frame.DistributionFiles;
import io.weft.cli.frame.PassThroughCommand;
import io.weft.common.errors.WeftException;
import io.weft.mr.client.MapReduceOnWeft;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;
import picocli.CommandLine.Command;

/** The commands whose arguments are those of a job's driver, or of one of Hadoop's own tools. */
public final class HadoopCommands {
  private HadoopCommands() {}

  @Command(name = "jar", description = "Run a Hadoop job's jar on weft, as 'hadoop jar' does.")
  public static final class Jar implements PassThroughCommand {
    private static final String USAGE =
        "Usage: weft jar JAR [CLASS] [-D key=value]... ARGUMENTS...";

    @Override
    public void run(List<String> arguments) throws Throwable {
      if (arguments.isEmpty()) {
        throw WeftException.invalidRequest("Name the job's jar. " + USAGE);
      }
      if (List.of("-h", "--help").contains(arguments.get(0))) {
        System.out.println(USAGE + "\nLeave CLASS out if the jar's manifest names one.");
        return;
      }
      JobDriver.load(Path.of(arguments.get(0)), arguments.subList(1, arguments.size())).run();
    }
  }

  @Command(name = "streaming", description = "Run a job of scripts, as 'mapred streaming' does.")
  public static final class Streaming implements PassThroughCommand {
    @Override
    public void run(List<String> arguments) throws Throwable {
      JobDriver.load(DistributionFiles.file("lib/tools/hadoop-streaming.jar"), arguments).run();
    }
  }

  @Command(name = "distcp", description = "Copy many files with a job, as 'hadoop distcp' does.")
  public static final class DistCp implements PassThroughCommand {
    @Override
    public void run(List<String> arguments) throws Throwable {
      JobDriver.load(DistributionFiles.file("lib/tools/hadoop-distcp.jar"), arguments).run();
    }
  }

  /** What {@code hadoop CLASSNAME} runs. */
  @Command(name = "class", hidden = true, description = "Run a class from the class path.")
  public static final class MainClass implements PassThroughCommand {
    @Override
    public void run(List<String> arguments) throws Throwable {
      if (arguments.isEmpty()) {
        throw WeftException.invalidRequest("Name the class to run.");
      }
      JobDriver.onClassPath(arguments.get(0), arguments.subList(1, arguments.size()))
          .runConnectingOnDemand();
    }
  }

  @Command(name = "fs", description = "Work with files on any file system, as 'hadoop fs' does.")
  public static final class Fs implements PassThroughCommand {
    @Override
    public void run(List<String> arguments) throws Exception {
      MapReduceOnWeft.useFastLocalFiles();
      System.setErr(new UsageErrors.ExplainingStream(System.err));
      // FsShell.main insists on a core-site.xml, and weft needs no file.
      FsShell shell = new FsShell(new Configuration());
      int status;
      try {
        status = ToolRunner.run(shell, arguments.toArray(String[]::new));
      } finally {
        shell.close();
      }
      System.exit(status);
    }
  }
}
