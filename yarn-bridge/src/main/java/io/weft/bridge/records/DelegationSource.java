package io.weft.bridge.records;

import io.weft.common.security.Token;

/**
 * What a client's Hadoop token is made from.
 *
 * @param onBehalfOf the one user whom a gateway's token is to act for, or empty
 */
public record DelegationSource(Token user, String onBehalfOf, long expiresAtMs) {}
