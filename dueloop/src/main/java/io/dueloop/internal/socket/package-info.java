/**
 * Listening sockets, and the layers of a connection: the socket, and TLS on top of it. It knows
 * nothing of tasks, and sees a connection only as a {@link io.dueloop.internal.socket.Layer.Owner}.
 *
 * <p>It may use {@code io.dueloop}, {@code io.dueloop.internal} itself, {@code thread}, {@code job}
 * and {@code util}.
 */
@NullMarked
package io.dueloop.internal.socket;

import org.jspecify.annotations.NullMarked;
