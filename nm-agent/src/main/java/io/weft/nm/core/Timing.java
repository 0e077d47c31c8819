package io.weft.nm.core;

import java.time.Duration;

/**
 * The core's intervals.
 *
 * @param grace from SIGTERM to SIGKILL
 */
public record Timing(Duration grace, Duration inspectionInterval, Duration healthInterval) {}
