/**
 * Converts ids, tokens, reports, submissions and failures between weft and YARN. Start at {@link
 * io.weft.bridge.records.YarnApplications}.
 */
package io.weft.bridge.records;
