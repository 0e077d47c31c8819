/**
 * {@code weft exec}, and the way of stdin into a container, which {@code weft run} shares. Start at
 * {@link io.weft.cli.exec.ExecCommand}.
 */
package io.weft.cli.exec;
