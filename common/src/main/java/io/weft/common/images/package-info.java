/**
 * How users name images, mounts and logins. Start at {@link io.weft.common.images.ImageReference}.
 */
package io.weft.common.images;
