/**
 * Finds a node's NVIDIA GPUs, hands them out, and keeps containers from those of others. Start at
 * {@link io.weft.nm.gpus.GpuAllocator}.
 */
package io.weft.nm.gpus;
