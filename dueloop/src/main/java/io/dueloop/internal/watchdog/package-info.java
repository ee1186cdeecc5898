/**
 * Finds the callback that holds up a loop, by sampling from a thread of its own. It sees a loop
 * only as a {@link io.dueloop.internal.watchdog.WatchedLoop}.
 *
 * <p>It may use {@code timer}, {@code job} and {@code util}.
 */
@NullMarked
package io.dueloop.internal.watchdog;

import org.jspecify.annotations.NullMarked;
