/**
 * Creates, limits and reads cgroups of version 1 and version 2. Start at {@link
 * io.weft.nm.cgroups.NodeCgroups}.
 */
package io.weft.nm.cgroups;
