package io.weft.common.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class LifecycleTest {
  private enum State {
    SHUT,
    OPEN,
    BROKEN
  }

  private enum Event {
    PUSH,
    KICK
  }

  private enum Effect {
    CREAK,
    SPLINTER
  }

  private final Lifecycle.Builder<State, Event, Effect> table =
      Lifecycle.builder("Door", State.SHUT, Event.class);

  LifecycleTest() {
    table.in(State.SHUT).on(Event.PUSH).goTo(State.OPEN, Effect.CREAK);
    table.in(State.SHUT, State.OPEN).on(Event.KICK).goTo(State.BROKEN, Effect.SPLINTER);
    table.terminal(State.BROKEN);
  }

  @Test
  void emitsEffectsUntilATerminalStateIgnoresEverything() {
    table.in(State.OPEN).ignore(Event.PUSH);
    StateMachine<State, Event, Effect> door = new StateMachine<>(table.build());

    assertThat(door.fire(Event.PUSH)).containsExactly(Effect.CREAK);
    assertThat(door.fire(Event.PUSH)).isEmpty();
    assertThat(door.fire(Event.KICK)).containsExactly(Effect.SPLINTER);
    assertThat(door.fire(Event.KICK)).isEmpty();
    assertThat(door.isTerminal()).isTrue();
  }

  @Test
  void aTableWithAGapCannotBeBuilt() {
    assertThatThrownBy(table::build).hasMessage("Door: nothing is stated for PUSH in OPEN");
  }

  @Test
  void aCellCannotBeStatedTwice() {
    assertThatThrownBy(() -> table.in(State.SHUT).ignore(Event.PUSH)).hasMessageContaining("twice");
  }

  @Test
  void nothingLeadsOutOfATerminalState() {
    table.in(State.OPEN, State.BROKEN).on(Event.PUSH).goTo(State.SHUT);

    assertThatThrownBy(table::build).hasMessageContaining("PUSH leads out of terminal BROKEN");
  }
}
