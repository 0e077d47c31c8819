package io.weft.common.lifecycle;

import java.util.List;

/** Where one thing stands in its {@link Lifecycle}. Belongs to one event loop. */
public final class StateMachine<S extends Enum<S>, E extends Enum<E>, F extends Enum<F>> {
  private final Lifecycle<S, E, F> lifecycle;
  private S state;

  public StateMachine(Lifecycle<S, E, F> lifecycle) {
    this.lifecycle = lifecycle;
    this.state = lifecycle.initial();
  }

  public S state() {
    return state;
  }

  public boolean isTerminal() {
    return lifecycle.isTerminal(state);
  }

  /** Moves on, and returns the effects for the caller to carry out in order. */
  public List<F> fire(E event) {
    Lifecycle.Step<S, F> step = lifecycle.step(state, event);
    state = step.next();
    return step.effects();
  }
}
