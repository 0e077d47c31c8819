/**
 * Lets one JVM run several tasks without the job being able to tell. {@link
 * io.weft.mr.reuse.JobClasses} gives each task its own copy of the job's classes, and {@link
 * io.weft.mr.reuse.ReuseHazards} lists what would show the difference all the same.
 */
package io.weft.mr.reuse;
