/**
 * Small wrappers around Linux: processes, folders, ports and the kernel's files. Start at {@link
 * io.weft.nm.system.Processes}.
 */
package io.weft.nm.system;
