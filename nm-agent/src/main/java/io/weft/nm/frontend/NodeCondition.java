package io.weft.nm.frontend;

import io.weft.common.metrics.LatencyHistogram;
import io.weft.common.metrics.LoopHealthCheck;
import io.weft.nm.core.HealthReport;
import io.weft.nm.core.NodeStatistics;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * How a node is doing. Any thread may ask.
 *
 * @param ready whether it is registered and healthy, and so is given work
 * @param health blocks
 * @param webUrl of the leading ResourceManager's pages, or empty
 */
public record NodeCondition(
    LoopHealthCheck loopHealth,
    LatencyHistogram loopLag,
    BooleanSupplier ready,
    Supplier<CompletableFuture<NodeStatistics>> statistics,
    Supplier<HealthReport> health,
    Supplier<String> webUrl) {}
