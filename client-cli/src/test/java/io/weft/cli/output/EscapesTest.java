package io.weft.cli.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What users wrote reaches a terminal as text. */
class EscapesTest {
  private static final String HOSTILE = "a\u001b[2Jb\u009b31mc\rd\u007f\u0007";
  private static final String SHOWN = "a\\x1b[2Jb\\x9b31mc\\x0dd\\x7f\\x07";

  @Test
  void aLogIsEscapedHoweverItsBytesAreSplit() throws IOException {
    byte[] log = (HOSTILE + "\t£ě€\r\n").getBytes(UTF_8);
    for (int split = 0; split <= log.length; split++) {
      ByteArrayOutputStream terminal = new ByteArrayOutputStream();
      EscapingStream stream = new EscapingStream(terminal);

      stream.write(log, 0, split);
      stream.write(log, split, log.length - split);

      assertThat(terminal.toString(UTF_8)).isEqualTo(SHOWN + "\t£ě€\n");
    }
  }

  @Test
  void columnsStayAlignedAroundAnEscapedName() {
    String table =
        new TerminalTable<String>()
            .text("NAME", name -> name)
            .number("N", String::length)
            .of(List.of("\u001b", "ab"), "");

    assertThat(table).isEqualTo("NAME  N\n\\x1b  1\nab    2");
  }

  @Test
  void aDetailsValueCannotPassAsAnotherLine() {
    assertThat(new TerminalDetails(HOSTILE).add("Name", "x\nState  FAILED"))
        .hasToString(SHOWN + "\n  Name  x\n        State  FAILED");
  }

  @Test
  void jsonHasNoControlCharacterAndStillSaysTheSame() throws IOException {
    String json = Json.text(HOSTILE);

    assertThat(json.chars()).noneMatch(Character::isISOControl);
    assertThat(new ObjectMapper().readTree(json).asText()).isEqualTo(HOSTILE);
  }
}
