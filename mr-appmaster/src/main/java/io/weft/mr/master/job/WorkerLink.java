package io.weft.mr.master.job;

import io.weft.common.ids.ContainerId;
import io.weft.proto.mr.MasterMessage;

/** The line to one worker. No call blocks. */
public interface WorkerLink {
  ContainerId container();

  void send(MasterMessage message);

  /** False while so much is unsent that news which can wait should wait. */
  boolean hasRoom();

  /** The worker exits, and nothing more is heard of it. */
  void close();
}
