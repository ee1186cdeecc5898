package io.dueloop.internal.loop;

/**
 * Marks the body of a task that waits for a future, which stands for input, before its first step.
 * Its thread is made as it is spawned, and so inherits from the spawner as that is then, but is not
 * started. That saves a suspension and a wake-up, compared with a body that begins with an await.
 * Cancelling the task cancels the future, and ends the task with no step.
 *
 * <p>Such a task follows on from its spawner, in a line of any length. So a dump shows it under the
 * spawner's parent, and the body must bring its own propagated context.
 *
 * @param <F> the future, an {@code Awaitable} of the task's loop that does not fail
 */
public interface HeldBack<F> {
  F until();
}
