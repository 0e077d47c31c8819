package io.weft.mr.shuffle;

/**
 * A map output that a reducer cannot get, brief troubles having been waited out. The map should run
 * again. The reducer keeps trying, and reporting, until it hears that the output is obsolete.
 *
 * @param reason in plain words, with the address
 */
public record FetchFailure(MapOutputLocation output, Kind kind, String reason) {
  /** Whose fault it may be. */
  public enum Kind {
    /** The node answered, but the output is missing, damaged or refused. */
    LOST,
    /** The node did not answer. It may be the reducer's own node that is cut off. */
    UNREACHABLE
  }
}
