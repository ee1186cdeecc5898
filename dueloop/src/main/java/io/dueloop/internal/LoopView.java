package io.dueloop.internal;

import java.util.concurrent.Executor;

/** An executor that runs its work on a loop, and is not the loop itself. */
public interface LoopView extends Executor {}
