package io.weft.mr.task;

import io.weft.mr.job.LocalJob;
import io.weft.mr.shuffle.ShuffleSecret;
import io.weft.proto.mr.WorkerMessage;
import java.util.function.Consumer;

/**
 * What a worker gives to all of its attempts.
 *
 * @param master takes requests and reports for the ApplicationMaster, from any thread
 */
public record TaskHost(
    LocalJob job, ShuffleSecret shuffleSecret, Consumer<WorkerMessage.Builder> master) {}
