/**
 * The record of what ran: a summary of each application, and usage by the day. Start at {@link
 * io.weft.rm.usage.UsageLedger}.
 */
package io.weft.rm.usage;
