/**
 * Right sizes for recurring work: an index of the usage records, and the sizes and advice that
 * follow from it. Start at {@link io.weft.rm.sizes.RightSizer}.
 */
package io.weft.rm.sizes;
