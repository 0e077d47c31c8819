package io.weft.nm.core;

import java.time.Duration;

/**
 * The core's intervals.
 *
 * @param grace from SIGTERM to SIGKILL
 * @param memory how long ended containers and finished applications are remembered
 */
public record NodeTimeouts(
    Duration grace, Duration inspectionInterval, Duration healthInterval, Duration memory) {}
