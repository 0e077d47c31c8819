/**
 * Runs implementations of Hadoop's {@code AuxiliaryService}, each in a JVM of its own. Start at
 * {@link io.weft.bridge.services.YarnServices} for the node's side, and at {@link
 * io.weft.bridge.services.ServiceHost} for that JVM.
 */
package io.weft.bridge.services;
