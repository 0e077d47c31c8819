package io.weft.mr.master.job;

import io.weft.common.loop.EventLoop;
import io.weft.sdk.master.MasterSession;

/** Everything that a job needs from outside its loop. */
public record JobEnvironment(
    EventLoop loop,
    MasterSession cluster,
    WorkerStarter starter,
    JobOutput output,
    JobEventLog log) {}
