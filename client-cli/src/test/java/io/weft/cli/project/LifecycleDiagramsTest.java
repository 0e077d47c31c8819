package io.weft.cli.project;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.common.lifecycle.Lifecycle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Loading a table proves it total, because one with a gap cannot be built. */
class LifecycleDiagramsTest {
  private final List<Lifecycle<?, ?, ?>> tables = new ArrayList<>();

  LifecycleDiagramsTest() {
    for (Class<?> owner : ProductClasses.endingIn("Lifecycle")) {
      ProductClasses.constantsOf(owner, Lifecycle.class).forEach(tables::add);
    }
  }

  @Test
  void everyStateOfEveryTableCanBeReached() {
    assertThat(tables)
        .isNotEmpty()
        .allSatisfy(
            table ->
                assertThat(new ArrayList<Object>(reachable(table)))
                    .as(table.name())
                    .containsExactlyInAnyOrder(
                        (Object[]) table.initial().getDeclaringClass().getEnumConstants()));
  }

  @Test
  void theDocsDrawEveryTable() throws IOException {
    StringBuilder page = new StringBuilder();
    tables.forEach(table -> page.append(diagram(table)));
    GeneratedPage.assertEndsWith("lifecycles.md", page.toString());
  }

  private static <S extends Enum<S>> List<S> reachable(Lifecycle<S, ?, ?> table) {
    List<S> states = new ArrayList<>(List.of(table.initial()));
    for (int i = 0; i < states.size(); i++) {
      for (Lifecycle.Step<S, ?> step : table.row(states.get(i)).values()) {
        if (!states.contains(step.next())) {
          states.add(step.next());
        }
      }
    }
    return states;
  }

  private static <S extends Enum<S>, E extends Enum<E>, F extends Enum<F>> String diagram(
      Lifecycle<S, E, F> table) {
    StringBuilder text =
        new StringBuilder("\n## " + table.name() + "\n\n```mermaid\nstateDiagram-v2\n");
    text.append("  [*] --> ").append(table.initial()).append('\n');
    for (S state : reachable(table)) {
      Map<Lifecycle.Step<S, F>, List<String>> causes = new LinkedHashMap<>();
      table
          .row(state)
          .forEach(
              (event, step) ->
                  causes.computeIfAbsent(step, unused -> new ArrayList<>()).add(event.name()));
      causes.remove(new Lifecycle.Step<S, F>(state, List.of()));
      causes.forEach(
          (step, events) -> {
            List<String> effects = step.effects().stream().map(Enum::name).toList();
            text.append(
                "  %s --> %s: %s%s\n"
                    .formatted(
                        state,
                        step.next(),
                        String.join(", ", events),
                        effects.isEmpty() ? "" : " / " + String.join(", ", effects)));
          });
      if (table.isTerminal(state)) {
        text.append("  ").append(state).append(" --> [*]\n");
      }
    }
    return text + "```\n";
  }
}
