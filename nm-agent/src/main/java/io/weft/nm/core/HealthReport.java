package io.weft.nm.core;

/**
 * The outcome of a node's latest health check.
 *
 * @param problem empty if it passed
 */
public record HealthReport(String problem, long checkedAtMs) {}
