package io.dueloop.internal.loop;

import io.dueloop.internal.util.Chain;

/**
 * Something to do, once, as a loop stops, closes or crashes in a simulation. See {@link
 * Engine#runEndHooks}.
 */
public abstract class RunEndHook extends Chain.Link<RunEndHook> {
  /** On the thread of the run, which still owns the loop. */
  protected abstract void runEnded();
}
