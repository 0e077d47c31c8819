package io.weft.shell.client;

import io.weft.proto.Arguments;
import java.util.List;

/**
 * Puts pipes between a command and its logs. Scripts often write {@code echo >/dev/stderr}, which
 * opens the stream anew: harmless on a terminal or a pipe, but it would empty a log file.
 */
public final class PipedCommand {
  private static final String SCRIPT =
      """
      # Reading 5 ends once both copiers, which hold 6, have. They outlive a SIGTERM.
      exec 5< <(:) 6>/dev/fd/5
      trap '' TERM
      exec 3> >(exec cat) 4> >(exec cat >&2 3>&-) 6>&-
      trap : TERM
      { (exec -- "$@" >&3 2>&4 3>&- 4>&- 5<&-); } 2>/dev/null
      status=$?
      # What the command left running would hold the pipes open. The node deals with any that stays.
      exec 3>&- 4>&-
      kill -TERM -$$
      read -r -t 5 -u 5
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
