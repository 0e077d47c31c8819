/**
 * The commands that run a daemon in the foreground. Start at {@link
 * io.weft.cli.daemons.DaemonCommands}.
 */
package io.weft.cli.daemons;
