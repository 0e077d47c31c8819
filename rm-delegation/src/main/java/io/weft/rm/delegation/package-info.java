/**
 * Applications' delegation tokens under Kerberos. {@link io.weft.rm.delegation.TokenRenewer} keeps
 * them alive from the event loop, and {@link io.weft.rm.delegation.HadoopTokenServices} makes its
 * calls. {@link io.weft.rm.delegation.UserFileRelay} reaches logs and history once they are gone.
 */
package io.weft.rm.delegation;
