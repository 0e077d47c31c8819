package io.weft.nm.core;

import java.time.Duration;

/**
 * The core's intervals.
 *
 * @param grace from SIGTERM to SIGKILL
 * @param longestGrace that a launch may ask for instead
 * @param memory how long ended containers and finished applications are remembered
 */
public record NodeTimeouts(
    Duration grace,
    Duration longestGrace,
    Duration inspectionInterval,
    Duration healthInterval,
    Duration memory) {}
