/**
 * A node's metrics, health checks and REST API, over HTTP. Start at {@link
 * io.weft.nm.web.NodeRoute}.
 */
package io.weft.nm.web;
