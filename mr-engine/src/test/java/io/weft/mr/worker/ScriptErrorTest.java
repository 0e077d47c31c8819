package io.weft.mr.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ScriptErrorTest {
  private static final String CHATTER = "WARNING: odd row\ncannot parse a date, skipping\n";

  static List<Arguments> deaths() {
    return List.of(
        arguments(
            """
            Traceback (most recent call last):
              File "m.py", line 3, in <module>
            KeyError: 'a'

            During handling of the above exception, another exception occurred:

            Traceback (most recent call last):
              File "m.py", line 5, in <module>
                raise Poison(row)
            rows.Poison: row 7
            has no id
            sys:1: ResourceWarning: unclosed file
            """,
            "rows.Poison: row 7\nhas no id"),
        arguments(
            "Traceback (most recent call last):\n  File \"m.py\"\nKeyError: 'a'\n"
                + "skipped a row\n".repeat(9)
                + "too many bad rows\n",
            "too many bad rows"),
        arguments(
            "no id at m.pl line 4, <STDIN> line 7.\n\tmain::parse('x') called at m.pl line 9\n",
            "no id at m.pl line 4, <STDIN> line 7."),
        arguments(
            "m.rb:2:in `parse': no id (ArgumentError)\n" + "\tfrom m.rb:5:in `each'\n".repeat(50),
            "m.rb:2:in `parse': no id (ArgumentError)"),
        arguments(
            """
            /work/m.js:3
            throw new TypeError("no id");
            ^

            TypeError: no id
                at Object.<anonymous> (/work/m.js:3:7) {
              row: 7
            }

            Node.js v20.11.0
            """,
            "TypeError: no id"),
        arguments(
            "Error in parse(x) : no id\nCalls: main -> parse\nExecution halted\n",
            "Error in parse(x) : no id"),
        arguments(
            "panic: no id\n\ngoroutine 1 [running]:\nmain.main()\n\t/m.go:8 +0x1d\nexit status 2\n",
            "panic: no id"),
        arguments("m.sh: line 4: jq: command not found\n", "m.sh: line 4: jq: command not found"),
        arguments("no such column\n", "no such column"));
  }

  @ParameterizedTest
  @MethodSource("deaths")
  void theErrorIsFoundAfterAnyAmountOfChatter(String end, String error) {
    assertThat(TaskFailures.scriptErrorIn((CHATTER.repeat(40) + end).lines().toList()))
        .isEqualTo(error);
  }
}
