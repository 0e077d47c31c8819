package io.weft.nm.frontend;

import io.weft.common.ids.ContainerId;
import io.weft.nm.core.ContainerSnapshot;
import io.weft.nm.logs.LogFinder;
import io.weft.proto.LocalApplicationRecord;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What is on a node. Any thread that may block can ask, and must itself check who wants to know.
 *
 * @param containers those that have not ended
 * @param container also finds one that has lately ended
 */
public record NodeContents(
    Supplier<List<LocalApplicationRecord>> applications,
    Supplier<List<ContainerSnapshot>> containers,
    Function<ContainerId, Optional<ContainerSnapshot>> container,
    LogFinder logs) {}
