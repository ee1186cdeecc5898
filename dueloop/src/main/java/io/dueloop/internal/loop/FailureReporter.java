package io.dueloop.internal.loop;

import io.dueloop.internal.job.Origin;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.Log;
import java.util.List;

/** Takes failures to a loop's exception handler, and survives a handler that fails in turn. */
public final class FailureReporter {
  /** The builder's exception handler. */
  public interface Handler {
    void handle(String message, Throwable error, List<StackTraceElement> scheduledAt);
  }

  private final String loopName;
  private final Handler handler;

  FailureReporter(String loopName, Handler handler) {
    this.loopName = loopName;
    this.handler = handler;
  }

  void callbackThrew(Origin origin, Throwable error) {
    Fatal.rethrowIfFatal(error);
    report("Uncaught exception in " + origin.name(), error, origin.scheduledAt());
  }

  void report(String what, Throwable error, List<StackTraceElement> scheduledAt) {
    String message = what + " on loop " + Log.quote(loopName);
    try {
      handler.handle(message, error, scheduledAt);
    } catch (Throwable handlerError) {
      Fatal.rethrowIfFatal(handlerError);
      Log.errorSafely(message, error);
      Log.errorSafely(
          "The exception handler of loop " + Log.quote(loopName) + " threw", handlerError);
    }
  }
}
