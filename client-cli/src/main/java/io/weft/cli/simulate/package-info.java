/** {@code weft simulate}: what it replays, under which configurations, and what it shows. */
package io.weft.cli.simulate;
