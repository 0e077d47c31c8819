package io.weft.nm.launch;

import java.util.List;
import java.util.Set;
import java.util.SortedMap;

/**
 * What a container's shell is to run.
 *
 * @param inherited names those of the variables that have only been copied from the node's own
 */
record CommandInvocation(
    List<String> command, SortedMap<String, String> variables, Set<String> inherited) {}
