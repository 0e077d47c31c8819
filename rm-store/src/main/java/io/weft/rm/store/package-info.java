/**
 * Keeps the ResourceManager's records in ZooKeeper, encrypted, and fenced so that only the leader
 * writes. Start at {@link io.weft.rm.store.FencedWriter}.
 */
package io.weft.rm.store;
