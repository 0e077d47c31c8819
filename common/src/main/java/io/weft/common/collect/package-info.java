/**
 * Collections that neither the JDK nor Guava has. Start at {@link
 * io.weft.common.collect.HandleList}.
 */
package io.weft.common.collect;
