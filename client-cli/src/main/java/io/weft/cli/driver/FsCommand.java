package io.weft.cli.driver;

import io.weft.cli.frame.PassThroughCommand;
import io.weft.mr.client.MapReduceOnWeft;
import java.util.List;
import org.apache.hadoop.fs.FsShell;
import picocli.CommandLine.Command;

@Command(name = "fs", description = "Work with files on any file system, as 'hadoop fs' does.")
public final class FsCommand implements PassThroughCommand {
  @Override
  public void run(List<String> arguments) throws Exception {
    MapReduceOnWeft.useFastLocalFiles();
    FsShell.main(arguments.toArray(String[]::new));
  }
}
