package io.weft.rm.apps;

import com.google.common.collect.EvictingQueue;
import io.weft.common.text.PlainText;
import io.weft.proto.ContainerExit;
import io.weft.proto.ContainerReport;
import io.weft.proto.ExitReason;
import io.weft.rm.containers.Container;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** The latest of what has happened to one application. None of it is stored. */
public final class ApplicationEvents {
  /** Something that happened, as a sentence. */
  public record Event(long atMs, String text) {}

  /** A container that is over, and how it ended. */
  public record Ending(long atMs, ContainerReport container, ContainerExit exit) {
    /** Whether it failed or was taken away, rather than finishing or being given back. */
    public boolean isTrouble() {
      return switch (exit.getReason()) {
        case EXITED -> exit.getExitCode() != 0;
        case STOPPED_BY_MASTER, APPLICATION_FINISHED, RELEASED -> false;
        default -> true;
      };
    }

    ContainerReport report() {
      return container.toBuilder()
          .setState(ContainerReport.State.COMPLETE)
          .setEndedAtMs(atMs)
          .setExit(exit)
          .build();
    }
  }

  /** How many endings of workers are kept. */
  public static final int KEPT = 50;

  private static final int MASTERS_KEPT = 8;
  private static final int EVENTS_KEPT = 20;

  private static final int MAX_DIAGNOSTICS_CHARS = 300;

  private final Queue<Event> events = EvictingQueue.create(EVENTS_KEPT);
  private final List<Ending> endings = new ArrayList<>();

  ApplicationEvents() {}

  void note(long atMs, String text) {
    events.add(new Event(atMs, text));
  }

  /** Clean endings are forgotten first. A grant that was handed back unused is not one at all. */
  void ended(long atMs, Container container, ContainerExit exit) {
    if (exit.getReason() == ExitReason.RELEASED && !exit.hasExitCode()) {
      return;
    }
    String diagnostics = PlainText.shortened(exit.getDiagnostics(), MAX_DIAGNOSTICS_CHARS);
    endings.add(
        new Ending(atMs, container.report(), exit.toBuilder().setDiagnostics(diagnostics).build()));
    List<Ending> alike =
        endings.stream()
            .filter(ending -> ending.container().getMaster() == container.isMaster())
            .toList();
    if (container.isMaster() && alike.size() > MASTERS_KEPT) {
      endings.remove(alike.get(0));
    } else if (alike.size() > KEPT) {
      // Never the latest, which is the one that its ApplicationMaster's client may now ask about.
      endings.remove(
          alike.stream()
              .limit(KEPT)
              .filter(ending -> !ending.isTrouble())
              .findFirst()
              .orElse(alike.get(0)));
    }
  }

  List<Event> events() {
    return List.copyOf(events);
  }

  List<Ending> endings() {
    return List.copyOf(endings);
  }
}
