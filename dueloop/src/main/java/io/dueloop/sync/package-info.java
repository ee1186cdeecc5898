/**
 * Locks and queues for the tasks of one loop, which suspend a task where the JDK's would block a
 * thread. Waiters are served first come, first served, except that, as in asyncio, a newcomer to a
 * queue may take what a woken waiter has not taken yet.
 *
 * <p>Any thread may construct one. It belongs to the first loop whose task or callback changes it
 * or waits for it. Until that loop has closed, only its owner may do so, and any call from another
 * loop throws. A suspending method throws {@link java.lang.IllegalStateException} outside a task,
 * and a cancelled one has consumed nothing.
 *
 * <p>{@link io.dueloop.sync.SharedQueue} alone belongs to no loop: it joins loops and threads.
 */
@NullMarked
package io.dueloop.sync;

import org.jspecify.annotations.NullMarked;
