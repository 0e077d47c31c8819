/**
 * Hadoop's delegation tokens, as weft's messages and as the files that containers get. Start at
 * {@link io.weft.common.delegation.DelegationTokens}.
 */
package io.weft.common.delegation;
