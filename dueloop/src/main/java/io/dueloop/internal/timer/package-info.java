/**
 * The timer queue, and the accounts of how late its timers and the loop's sleeps are. It reads no
 * clock: the time is an argument.
 *
 * <p>It may use {@code queue}, {@code job} and {@code util}.
 */
@NullMarked
package io.dueloop.internal.timer;

import org.jspecify.annotations.NullMarked;
