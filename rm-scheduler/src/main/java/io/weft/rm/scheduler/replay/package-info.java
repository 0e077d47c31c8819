/**
 * Runs recorded work through the scheduler on a simulated clock. Only the ApplicationMasters are
 * modelled. Start at {@link io.weft.rm.scheduler.replay.WorkloadReplay}.
 */
package io.weft.rm.scheduler.replay;
