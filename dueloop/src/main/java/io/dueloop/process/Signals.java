package io.dueloop.process;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.internal.LoopAccess;
import io.dueloop.internal.signal.ProcessSignal;
import io.dueloop.internal.util.Require;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.util.ArrayList;
import java.util.List;

/**
 * The operating system's signals, as callbacks and awaits. A signal is named as "HUP" or "SIGHUP",
 * in any letter case.
 *
 * <p>A signal goes to all who listen for it, on any loop, in place of its usual effect. So while
 * anybody listens for TERM, it does not end the JVM. Once nobody does, the usual effect is back.
 *
 * <p>If the process was started with HUP, INT or TERM ignored, as by {@code nohup}, that signal
 * never arrives. Listening for it then logs a warning.
 *
 * <p>Both methods throw {@link IllegalArgumentException} for a signal that does not exist, or that
 * the system or the JVM keeps for itself, such as KILL, QUIT or USR2. They throw {@link
 * UnsupportedOperationException} in a simulation, under {@code -Xrs}, and without the module {@code
 * jdk.unsupported}, which an application on the module path has to require.
 */
public final class Signals {
  private Signals() {}

  /**
   * Runs a callback on the loop each time the signal arrives, in the context of this call, until
   * the handle is cancelled or the loop has closed. It goes on after a throw. This does not
   * suspend, and does not keep the loop from being idle. Only the loop's owner may call it.
   */
  public static Handle on(EventLoop loop, String signal, Runnable callback) {
    LoopAccess access = LoopAccess.of(loop);
    Runnable prepared = access.prepare(callback);
    access.checkMaySchedule("Signals.on");
    access.refuseInSimulation("Signals");
    return SignalHandle.listen(access, signal, prepared);
  }

  /**
   * Suspends the calling task until one of the signals arrives. Meanwhile the loop is not idle. It
   * listens only until it returns or is cancelled, so for a signal that comes again, use {@link
   * #on}.
   *
   * @return the signal's name in capitals, without "SIG"
   * @throws IllegalArgumentException also if there are no signals
   * @throws IllegalStateException outside a task
   */
  public static String await(String... signals) {
    Task.current();
    if (Require.given(signals, "signals").length == 0) {
      throw new IllegalArgumentException("signals is empty. Pass at least one, such as TERM.");
    }
    EventLoop loop = EventLoop.current();
    LoopAccess access = LoopAccess.of(loop);
    Promise<String> arrived = new Promise<>(loop);
    List<Handle> handles = new ArrayList<>();
    access.pending().addOutsideWork(1, false);
    try {
      for (String signal : signals) {
        String name = ProcessSignal.shortName(signal);
        handles.add(SignalHandle.listen(access, signal, () -> arrived.complete(name)));
      }
      Awaits.awaitUnchecked(arrived);
      return arrived.resultNow();
    } finally {
      access.pending().addOutsideWork(-1, false);
      handles.forEach(Handle::cancel);
    }
  }
}
