package io.weft.rm.scheduler;

import io.weft.common.resources.Resources;

/**
 * Where an application stands.
 *
 * @param headroom what it could be granted now, on top of what it holds
 * @param surplus what it holds above its share while others wait
 */
public record ApplicationOutlook(Resources headroom, Resources surplus) {}
