/**
 * The ready queue, the inbox for other threads, and the record of which thread may touch them.
 *
 * <p>It may use {@code util}.
 */
@NullMarked
package io.dueloop.internal.queue;

import org.jspecify.annotations.NullMarked;
