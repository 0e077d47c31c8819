package io.weft.cli.frame;

import java.util.List;

/** A command whose arguments belong to another program, and reach it unparsed. */
public interface PassThroughCommand {
  /** If this returns, the process ends as any Java program does: with its last thread. */
  void run(List<String> arguments) throws Throwable;
}
