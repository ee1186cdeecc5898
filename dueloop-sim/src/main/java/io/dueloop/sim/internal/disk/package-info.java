/**
 * A host's disk: a {@code java.nio.file} file system in memory, which knows what has been forced.
 * Not API. Only the simulation's thread, or a task that it is running, may use it.
 */
@NullMarked
package io.dueloop.sim.internal.disk;

import org.jspecify.annotations.NullMarked;
