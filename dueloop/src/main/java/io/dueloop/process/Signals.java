package io.dueloop.process;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.loop.PendingWork.Hold;
import io.dueloop.internal.signal.ProcessSignal;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.util.List;
import java.util.stream.Stream;

/**
 * The operating system's signals, as callbacks and awaits. A signal is named as "HUP" or "SIGHUP",
 * in any letter case.
 *
 * <p>A signal goes to all who listen for it, on any loop, in place of its usual effect. So while
 * anybody listens for TERM, it does not end the JVM. Once nobody does, the usual effect is back.
 * {@link #await} says how long it listens.
 *
 * <p>If the process was started with HUP, INT or TERM ignored, as by {@code nohup}, that signal
 * never arrives. Listening for it then logs a warning.
 *
 * <p>Both methods throw {@link IllegalArgumentException} for a signal that does not exist, or that
 * the system or the JVM keeps for itself, such as KILL, QUIT or USR2. They throw {@link
 * UnsupportedOperationException} in a simulation, under {@code -Xrs}, and without the module {@code
 * jdk.unsupported}, which an application on the module path has to require.
 *
 * <p>The signals that cannot be listened for are KILL, STOP, QUIT, USR2, PIPE, XFSZ, SEGV, BUS, FPE
 * and ILL.
 */
public final class Signals {
  private Signals() {}

  /**
   * Runs a callback on the loop each time the signal arrives, in the context of this call, until
   * the handle is cancelled or the loop has closed. It goes on after a throw. This does not
   * suspend, and does not keep the loop from being idle. Only the loop's owner may call it.
   */
  public static Handle on(EventLoop loop, String signal, Runnable callback) {
    Engine engine = Engine.of(loop);
    Runnable prepared = engine.scheduler.prepare(callback);
    engine.checkMaySchedule("Signals.on");
    engine.refuseInSimulation("Signals");
    return SignalHandle.listen(engine, signal, prepared);
  }

  /**
   * Suspends the calling task until one of the signals arrives. Meanwhile the loop is not idle.
   *
   * <p>From the first call until it closes, the loop listens for the signal, and keeps one that
   * comes between two calls for the next. Several that come meanwhile count as one. But INT and
   * TERM have their usual effect again as soon as no task waits for them.
   *
   * @return the signal's name in capitals, without "SIG"
   * @throws IllegalArgumentException also if there are no signals
   * @throws IllegalStateException outside a task
   */
  public static String await(String... signals) {
    Task<?> task = Task.current();
    if (Require.given(signals, "signals").length == 0) {
      throw new IllegalArgumentException("signals is empty. Pass at least one, such as TERM.");
    }
    EventLoop loop = EventLoop.current();
    Engine engine = Engine.of(loop);
    engine.refuseInSimulation("Signals");
    List<AwaitedSignal> awaited =
        Stream.of(signals).map(signal -> AwaitedSignal.of(engine, signal)).toList();
    while (true) {
      Promise<Boolean> arrived = new Promise<>(loop);
      try (Hold unused = engine.pending.newHold().take()) {
        awaited.forEach(signal -> signal.addWaiter(task, arrived));
        int index = takeFirst(awaited, task);
        if (index < 0) {
          Awaits.awaitUnchecked(arrived);
          index = takeFirst(awaited, task);
        }
        if (index >= 0) { // Else the wake-up was for a signal that an earlier call has taken.
          return ProcessSignal.shortName(signals[index]);
        }
      } finally {
        awaited.forEach(signal -> signal.removeWaiter(arrived));
      }
    }
  }

  private static int takeFirst(List<AwaitedSignal> awaited, Task<?> task) {
    for (int i = 0; i < awaited.size(); i++) {
      if (awaited.get(i).take(task)) {
        return i;
      }
    }
    return -1;
  }
}
