/**
 * The pages of the web UI. Each class gathers what its pages show, and a template in src/main/jte
 * renders each. Start at {@link io.weft.rm.web.pages.ClusterPages}.
 */
package io.weft.rm.web.pages;
