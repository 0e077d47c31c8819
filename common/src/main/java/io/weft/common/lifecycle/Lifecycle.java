package io.weft.common.lifecycle;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A state machine as a table: in a state, an event leads to a state and emits effects, which the
 * owner carries out. A table cannot be built unless it says what every event does in every state,
 * and nothing leads out of a terminal state.
 *
 * <pre>{@code
 * Lifecycle.Builder<State, Event, Effect> table = Lifecycle.builder("Attempt", SCHEDULED, Event.class);
 * table.in(SCHEDULED).on(CONTAINER_ALLOCATED).goTo(ALLOCATED, LAUNCH_MASTER);
 * table.in(SCHEDULED, ALLOCATED).on(KILL).goTo(KILLED, RELEASE_CONTAINERS);
 * table.in(ALLOCATED).ignore(CONTAINER_ALLOCATED);
 * table.terminal(KILLED);
 * return table.build();
 * }</pre>
 *
 * @param <S> the states
 * @param <E> the events
 * @param <F> the effects
 */
public final class Lifecycle<S extends Enum<S>, E extends Enum<E>, F extends Enum<F>> {
  /** One cell of the table. An ignored event is a step to the same state with no effects. */
  public record Step<S, F>(S next, List<F> effects) {}

  private final String name;
  private final S initial;
  private final Set<S> terminal;
  private final Map<S, Map<E, Step<S, F>>> steps;

  private Lifecycle(Builder<S, E, F> builder) {
    this.name = builder.name;
    this.initial = builder.initial;
    this.terminal = builder.terminal;
    this.steps = builder.steps;
  }

  public static <S extends Enum<S>, E extends Enum<E>, F extends Enum<F>> Builder<S, E, F> builder(
      String name, S initial, Class<E> events) {
    return new Builder<>(name, initial, events);
  }

  public String name() {
    return name;
  }

  public S initial() {
    return initial;
  }

  public boolean isTerminal(S state) {
    return terminal.contains(state);
  }

  public Step<S, F> step(S state, E event) {
    return Objects.requireNonNull(row(state).get(event));
  }

  /** What each event does in this state, in the order the events are declared. */
  public Map<E, Step<S, F>> row(S state) {
    return Objects.requireNonNull(steps.get(state));
  }

  /** Collects the cells of a table, each exactly once. */
  public static final class Builder<S extends Enum<S>, E extends Enum<E>, F extends Enum<F>> {
    private final String name;
    private final S initial;
    private final Class<E> events;
    private final Set<S> terminal;
    private final Map<S, Map<E, Step<S, F>>> steps;

    private Builder(String name, S initial, Class<E> events) {
      this.name = name;
      this.initial = initial;
      this.events = events;
      this.terminal = EnumSet.noneOf(initial.getDeclaringClass());
      this.steps = new EnumMap<>(initial.getDeclaringClass());
    }

    @SafeVarargs
    @SuppressWarnings("varargs")
    public final Rows in(S... states) {
      return new Rows(List.of(states));
    }

    /** These states ignore every event for which the table gives them no effect. */
    @SafeVarargs
    @SuppressWarnings("varargs")
    public final void terminal(S... states) {
      terminal.addAll(List.of(states));
    }

    public Lifecycle<S, E, F> build() {
      List<String> faults = new ArrayList<>();
      for (S state : initial.getDeclaringClass().getEnumConstants()) {
        for (E event : events.getEnumConstants()) {
          if (terminal.contains(state)) {
            Step<S, F> step = row(state).putIfAbsent(event, new Step<>(state, List.of()));
            if (step != null && step.next() != state) {
              faults.add(event + " leads out of terminal " + state);
            }
          } else if (!row(state).containsKey(event)) {
            faults.add("nothing is stated for " + event + " in " + state);
          }
        }
      }
      if (!faults.isEmpty()) {
        throw new IllegalStateException(name + ": " + String.join("; ", faults));
      }
      steps.replaceAll((state, row) -> Collections.unmodifiableMap(row));
      return new Lifecycle<>(this);
    }

    private Map<E, Step<S, F>> row(S state) {
      return steps.computeIfAbsent(state, unused -> new EnumMap<>(events));
    }

    /** Some states, waiting to be told of events. */
    public final class Rows {
      private final List<S> states;

      private Rows(List<S> states) {
        this.states = states;
      }

      @SafeVarargs
      @SuppressWarnings("varargs")
      public final Cells on(E... events) {
        return new Cells(states, List.of(events));
      }

      @SafeVarargs
      @SuppressWarnings("varargs")
      public final void ignore(E... events) {
        on(events).stay();
      }
    }

    /** Some states and events, waiting to be told the outcome. */
    public final class Cells {
      private final List<S> states;
      private final List<E> causes;

      private Cells(List<S> states, List<E> causes) {
        this.states = states;
        this.causes = causes;
      }

      @SafeVarargs
      @SuppressWarnings("varargs")
      public final void goTo(S next, F... effects) {
        states.forEach(state -> fill(state, new Step<>(next, List.of(effects))));
      }

      @SafeVarargs
      @SuppressWarnings("varargs")
      public final void stay(F... effects) {
        states.forEach(state -> fill(state, new Step<>(state, List.of(effects))));
      }

      private void fill(S state, Step<S, F> step) {
        for (E event : causes) {
          if (row(state).put(event, step) != null) {
            throw new IllegalStateException(
                name + ": " + event + " in " + state + " is stated twice");
          }
        }
      }
    }
  }
}
