package io.weft.rm.service;

/**
 * A server in the ResourceManager's process, such as the web UI. It starts once and runs on through
 * every term, and as a standby.
 */
public interface FrontEnd {
  /** Listens, advertises its address in the daemon's standings, and returns what stops it. */
  AutoCloseable start(FrontEndContext daemon);
}
