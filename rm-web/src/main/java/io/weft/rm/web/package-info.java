/**
 * Serves the pages, the REST API, the proxy and the metrics on one port of the ResourceManager.
 * Start at {@link io.weft.rm.web.WebServer}.
 */
package io.weft.rm.web;
