package io.dueloop.internal.loop;
import io.dueloop.LoopFailure;

import io.dueloop.internal.job.Frames;
import io.dueloop.internal.job.Origin;
import io.dueloop.internal.util.Fatal;
import io.dueloop.internal.util.Log;
import java.util.List;
import java.util.function.Consumer;

/** Takes failures to a loop's exception handler, and survives a handler that fails in turn. */
final class FailureReporter {
  record FailureReport(String message, Throwable error, List<StackTraceElement> scheduledAt)
      implements LoopFailure {}

  private final String loopName;
  private final Consumer<LoopFailure> handler;

  FailureReporter(String loopName, Consumer<LoopFailure> handler) {
    this.loopName = loopName;
    this.handler = handler;
  }

  /** The default handler. */
  static void log(LoopFailure failure) {
    Log.error(
        failure.message() + Frames.section("scheduled:", failure.scheduledAt()), failure.error());
  }

  void callbackThrew(Origin origin, Throwable error) {
    Fatal.rethrowIfFatal(error);
    report("Uncaught exception in " + origin.name(), error, origin.scheduledAt());
  }

  void report(String what, Throwable error, List<StackTraceElement> scheduledAt) {
    FailureReport failure =
        new FailureReport(what + " on loop " + Log.quote(loopName), error, scheduledAt);
    try {
      handler.accept(failure);
    } catch (Throwable handlerError) {
      Fatal.rethrowIfFatal(handlerError);
      Log.errorSafely(failure.message(), error);
      Log.errorSafely(
          "The exception handler of loop " + Log.quote(loopName) + " threw", handlerError);
    }
  }
}
