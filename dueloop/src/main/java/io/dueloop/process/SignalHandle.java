package io.dueloop.process;

import io.dueloop.Handle;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.loop.Engine;
import io.dueloop.internal.signal.ProcessSignal;
import org.jspecify.annotations.Nullable;

/**
 * A callback that listens for a signal, until it is cancelled or its loop closes. Each signal puts
 * it in the loop's queue once more.
 */
final class SignalHandle implements Handle, Job {
  private final Engine engine;
  private final ProcessSignal signal;
  private final Runnable listener;
  private final Runnable closeHook = this::leave;

  /** Null once cancelled. */
  private @Nullable Runnable callback;

  private SignalHandle(Engine engine, ProcessSignal signal, Runnable callback) {
    this.engine = engine;
    this.signal = signal;
    this.callback = callback;
    this.listener = () -> engine.enqueueThreadsafe(this);
  }

  /** Only the loop's owner may call this. */
  static Handle listen(Engine engine, String signal, Runnable callback) {
    SignalHandle handle = new SignalHandle(engine, ProcessSignal.named(signal), callback);
    handle.signal.listen(handle.listener);
    engine.addCloseHook(handle.closeHook);
    return handle;
  }

  @Override
  public void run() {
    if (callback != null) {
      callback.run();
    }
  }

  @Override
  public @Nullable Runnable inner() {
    return callback;
  }

  @Override
  public void atClose() {}

  @Override
  public boolean cancel() {
    engine.check("cancel");
    if (callback == null) {
      return false;
    }
    engine.removeCloseHook(closeHook);
    leave();
    return true;
  }

  private void leave() {
    callback = null;
    signal.unlisten(listener);
  }

  @Override
  public boolean isCancelled() {
    return callback == null;
  }
}
