/**
 * Applications, nodes and queues in the JSON and the words that YARN uses. The REST API, the
 * bridge, the pages and the commands share these. Start at {@link
 * io.weft.common.reports.ApplicationView}.
 */
package io.weft.common.reports;
