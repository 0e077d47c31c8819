package io.weft.shell.client;

import io.weft.proto.Arguments;
import java.util.List;

/**
 * Puts pipes between a command and its logs. Scripts often write {@code echo >/dev/stderr}, which
 * opens the stream anew: harmless on a terminal or a pipe, but it would empty a log file. A command
 * whose output could not all be written does not exit with 0.
 */
public final class PipedCommand {
  private static final String SCRIPT =
      """
      # Reading 5 ends once both copiers, which hold 6, have. They outlive a SIGTERM.
      exec 5< <(:) 6>/dev/fd/5
      trap '' TERM
      # A copier that cannot write says so on 6, and drops output until it can again.
      copy() { cat && return; echo >&6; while cat 2>/dev/null; [ $? = 1 ]; do :; done; }
      exec 3> >(copy) 4> >(exec >&2 3>&-; copy) 6>&-
      trap : TERM
      { (exec -- "$@" >&3 2>&4 3>&- 4>&- 5<&-); } 2>/dev/null
      status=$?
      # What the command left running would hold the pipes open. The node deals with any that stays.
      exec 3>&- 4>&-
      kill -TERM -$$
      while read -r -t 5 -u 5; do
        echo 'weft: some output is lost, since its log could not be written' >&2
        [ $status != 0 ] || status=125
      done
      exit $status
      """;

  private PipedCommand() {}

  /** For a process that leads its own process group, as a container's does. */
  public static Arguments of(List<String> command) {
    return Arguments.newBuilder()
        .addAllValues(List.of("/bin/bash", "-p", "-c", SCRIPT, "weft"))
        .addAllValues(command)
        .build();
  }
}
