/**
 * Which Unix account acts for a user, and safe access to that account's files. Start at {@link
 * io.weft.nm.accounts.AccountResolver}.
 */
package io.weft.nm.accounts;
