/**
 * Fetches and unpacks images, and tells an OCI runtime how to run a container in one. All of it is
 * done with a user's rights. Start at {@link io.weft.nm.images.ImageFetcher} and {@link
 * io.weft.nm.images.OciBundle}.
 */
package io.weft.nm.images;
