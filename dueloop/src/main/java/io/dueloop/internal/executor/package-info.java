/**
 * A loop as a {@code ScheduledExecutorService}. It sees a loop only as an {@link
 * io.dueloop.internal.executor.ExecutorTarget}.
 *
 * <p>It may use {@code timer}, {@code job} and {@code util}.
 */
@NullMarked
package io.dueloop.internal.executor;

import org.jspecify.annotations.NullMarked;
