/**
 * Runs the services that outlast a framework's containers, in the NodeManager or in processes of
 * their own. Start at {@link io.weft.nm.auxiliary.AuxiliaryServices}.
 */
package io.weft.nm.auxiliary;
