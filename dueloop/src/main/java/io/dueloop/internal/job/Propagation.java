package io.dueloop.internal.job;

import io.dueloop.internal.util.Sneaky;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a loop carries its users' context, such as a trace or the MDC, from where work is handed over
 * to where it runs. It is immutable. Each method captures the context of the calling thread, and
 * {@link #NONE} returns the work as it is.
 */
public final class Propagation {
  public static final Propagation NONE = new Propagation(List.of());

  private static final Executor DIRECT = Runnable::run;

  /** The first is outermost. */
  private final List<UnaryOperator<Runnable>> captures;

  private Propagation(List<UnaryOperator<Runnable>> captures) {
    this.captures = captures;
  }

  public Propagation and(UnaryOperator<Runnable> capture) {
    return new Propagation(Stream.concat(captures.stream(), Stream.of(capture)).toList());
  }

  /** Captures for work that is not known yet. One thread at a time may use the result. */
  public Executor capture() {
    return this == NONE ? DIRECT : new CapturedContext(captures);
  }

  /** Captures for a user's callback. A {@link Job} is ours, and looks after its own context. */
  public Runnable around(Runnable callback) {
    return this == NONE || callback instanceof Job ? callback : new InContext(capture(), callback);
  }

  /** Captures for work with an outcome, which reaches the caller whatever a wrapper catches. */
  public <T extends @Nullable Object> Callable<T> aroundCall(Callable<T> work) {
    if (this == NONE) {
      return work;
    }
    Executor context = capture();
    return () -> new Call<>(work).in(context);
  }

  /** Reports look through it. It stands in the ready queue by itself only for {@code execute}. */
  private record InContext(Executor context, Runnable inner) implements Job {
    @Override
    public void run() {
      context.execute(inner);
    }

    @Override
    public boolean isHandOff() {
      return true;
    }
  }

  private static final class Call<T extends @Nullable Object> {
    private final Callable<T> work;
    private @Nullable T value;
    private @Nullable Throwable error;

    Call(Callable<T> work) {
      this.work = work;
    }

    @SuppressWarnings("NullAway") // Without an error, value is what the work returned.
    T in(Executor context) {
      context.execute(
          () -> {
            try {
              value = work.call();
            } catch (Throwable thrown) {
              error = thrown;
              throw Sneaky.<RuntimeException>rethrow(thrown);
            }
          });
      if (error != null) {
        throw Sneaky.<RuntimeException>rethrow(error);
      }
      return value;
    }
  }
}
