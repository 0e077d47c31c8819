package io.weft.cli.driver;

import io.weft.cli.frame.PassThroughCommand;
import io.weft.mr.client.MapReduceOnWeft;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.util.ToolRunner;
import picocli.CommandLine.Command;

@Command(name = "fs", description = "Work with files on any file system, as 'hadoop fs' does.")
public final class FsCommand implements PassThroughCommand {
  @Override
  public void run(List<String> arguments) throws Exception {
    MapReduceOnWeft.useFastLocalFiles();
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
