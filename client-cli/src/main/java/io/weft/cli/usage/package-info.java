/** {@code weft usage}. */
package io.weft.cli.usage;
