/**
 * Everything that can be asked of the ResourceManager, and the checks that each call passes on its
 * way to the core. A {@link io.weft.rm.service.FrontEnd}, such as the web UI, comes this way too.
 * Start at {@link io.weft.rm.service.Operations}.
 */
package io.weft.rm.service;
