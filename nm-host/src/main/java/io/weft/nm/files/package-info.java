/**
 * Fetches, unpacks and archives users' files, each with its user's rights. Start at {@link
 * io.weft.nm.files.UserFiles}.
 */
package io.weft.nm.files;
