/**
 * Kerberos: how daemons log in, and how a ticket is shown and checked. A cluster without Kerberos
 * loads only {@link io.weft.common.kerberos.KerberosKeys}.
 */
package io.weft.common.kerberos;
