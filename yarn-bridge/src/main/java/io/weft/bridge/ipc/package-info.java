/**
 * Runs Hadoop's RPC server behind a port that bounds what an unknown peer can cost. Start at {@link
 * io.weft.bridge.ipc.HadoopServer}.
 */
package io.weft.bridge.ipc;
