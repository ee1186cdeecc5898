/**
 * The queue in which tasks wait for a lock, an item or a socket.
 *
 * <p>It may use {@code io.dueloop.task}, {@code io.dueloop}, {@code io.dueloop.internal} itself and
 * {@code util}.
 */
@NullMarked
package io.dueloop.internal.wait;

import org.jspecify.annotations.NullMarked;
