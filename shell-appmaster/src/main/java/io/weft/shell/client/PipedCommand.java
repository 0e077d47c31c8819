package io.weft.shell.client;

import com.google.common.collect.Iterables;
import io.weft.proto.Arguments;
import java.time.Duration;
import java.util.List;

/**
 * Puts pipes between a command and its logs. Scripts often write {@code echo >/dev/stderr}, which
 * opens the stream anew: harmless on a terminal or a pipe, but it would empty a log file. A command
 * whose output could not all be written does not exit with 0, and one that could not be started is
 * told why.
 */
public final class PipedCommand {
  private static final String SCRIPT =
      """
      grace=$1 first_word=$2 second_word=$3 stopped=
      shift 3
      # Reading 5 ends once both copiers, which hold 6, have. They outlive a SIGTERM.
      exec 5< <(:) 6>/dev/fd/5
      trap '' TERM
      # A copier that cannot write says so on 6, and drops output until it can again.
      copy() { /bin/cat && return; echo >&6; while /bin/cat 2>/dev/null; [ $? = 1 ]; do :; done; }
      exec 3> >(copy) 4> >(exec >&2 3>&-; copy) 6>&-
      trap 'stopped=1' TERM
      { (exec -- "$@" >&3 2>&4 3>&- 4>&- 5<&-); } 2>/dev/null
      status=$?
      exec 3>&- 4>&-
      has_company() {
        for file in /proc/[0-9]*/stat; do
          read -r stat <"$file" || continue
          set -- ${stat##*) }
          [ "$4" = $$ ] && [ "$1" != Z ] && [ "${stat%% *}" != $$ ] && return
        done
        false
      }
      if [ -n "$stopped" ]; then
        # All have had their signal. A program may still be saving its state under a shell that died.
        SECONDS=0
        while has_company && [ $SECONDS -le $grace ]; do /bin/sleep 0.05; done 2>/dev/null
      else
        # What the command left running would hold the pipes open. The node deals with any that stays.
        kill -TERM -$$
      fi
      while read -r -t 5 -u 5; do
        echo 'weft: some output is lost, since its log could not be written' >&2
        [ $status != 0 ] || status=125
      done
      [ $status != 0 ] || exit 0
      """
          + StartDiagnosis.SCRIPT
          + "exit $status";

  /** Longer than the grace that a node gives by default. */
  private static final long LEAST_WAIT_SECONDS = 5;

  private PipedCommand() {}

  /** For a process that leads its own process group, as a container's does. */
  public static Arguments of(List<String> command, Duration grace) {
    long seconds = Math.max(LEAST_WAIT_SECONDS, grace.toSeconds() + 1);
    return Arguments.newBuilder()
        .addAllValues(List.of("/bin/bash", "-p", "-c", SCRIPT, "weft"))
        .addValues(Long.toString(seconds))
        .addValues(command.get(0))
        .addValues(Iterables.get(command, 1, ""))
        .addAllValues(command)
        .build();
  }
}
