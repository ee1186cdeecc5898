/**
 * Tasks: straight-line code that awaits, with asyncio's cancellation and order of events. Start at
 * {@link io.dueloop.task.Async}.
 */
// A map of the classes behind the API:
//   Futures       FutureState, and on it Gather, Shield, WaitFuture, Sleep and CompletionOrder.
//                 UnseenFailures reports the failures that nobody looked at.
//   Tasks         TaskState and its Step. LoopTasks and LiveTasks are what a loop knows of them.
//   Cancellation  Cancellation delivers a request, CancellationWalk spreads it, and CancelRequests
//                 counts. Timeout and TaskGroup each have a CancelScope.
//   Deadlocks     AwaitCycles with CycleSearch, and LockDeadlock.
//   Other threads ForeignFuture and BlockingCall bring results in. ExportedFuture takes them out.
//   Running main  MainTask, under MainRun for Async.run and under LoopService.
@NullMarked
package io.dueloop.task;

import org.jspecify.annotations.NullMarked;
