/**
 * The server behind {@code weft zookeeper}, for sites that have no ensemble of their own. Start at
 * {@link io.weft.rm.zookeeper.EnsembleMember}.
 */
package io.weft.rm.zookeeper;
