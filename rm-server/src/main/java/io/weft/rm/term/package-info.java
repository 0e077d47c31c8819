/**
 * A term of leadership: its epoch, its loop, its streams to peers, and the limits that it works
 * under. Start at {@link io.weft.rm.term.Term}.
 */
package io.weft.rm.term;
