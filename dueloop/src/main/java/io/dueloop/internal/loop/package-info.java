/**
 * The engine behind {@code EventLoop}: its queues, its iteration, and how it starts and closes.
 * Start at {@code Iteration}. No package under {@code io.dueloop.internal} is API.
 *
 * <p>This package and {@code io.dueloop} use each other, which is the one cycle in the core.
 */
@NullMarked
package io.dueloop.internal.loop;

import org.jspecify.annotations.NullMarked;
