/**
 * Threads: those of tasks, with the passing of the baton, and the workers for blocking calls. It
 * sees a task only as a {@link io.dueloop.internal.thread.Steppable}.
 *
 * <p>It may use {@code io.dueloop.internal} itself, {@code job} and {@code util}.
 */
@NullMarked
package io.dueloop.internal.thread;

import org.jspecify.annotations.NullMarked;
