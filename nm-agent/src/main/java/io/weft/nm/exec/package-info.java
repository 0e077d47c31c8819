/**
 * Serves the owner of a running container: its stdin, and the commands of {@code weft exec}. Start
 * at {@link io.weft.nm.exec.ExecService}.
 */
package io.weft.nm.exec;
