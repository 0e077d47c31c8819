package io.weft.sdk.container;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.containers.ContainerVariables;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class JavaCommandTest {
  @Test
  void argumentsReachTheProgramAsText() throws IOException {
    List<String> arguments = List.of("two words", "it's", "$HOME", "`id`", "*", "", "a\nb", "\\");
    String command = JavaCommand.launch(List.of("%s|"), "Main", arguments).getShell();
    ProcessBuilder shell = new ProcessBuilder("bash", "-c", command);
    shell.environment().put(ContainerVariables.JAVA, "printf");

    String printed = new String(shell.start().getInputStream().readAllBytes(), UTF_8);

    assertThat(printed).isEqualTo("Main|" + String.join("|", arguments) + "|");
  }
}
