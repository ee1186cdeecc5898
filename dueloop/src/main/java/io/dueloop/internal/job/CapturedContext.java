package io.dueloop.internal.job;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The context of one moment, in which any work can be run later, by one thread at a time.
 *
 * <p>A user's capture wraps one {@link Runnable}. So it is given a {@link Slot}, which runs
 * whatever has been put in it. On a stack, the wrappers are then exactly the frames between this
 * class and the slot, which lets {@link Frames} leave them out.
 */
public final class CapturedContext implements Executor {
  private final Slot slot = new Slot();
  private final Runnable wrapped;

  CapturedContext(List<UnaryOperator<Runnable>> captures) {
    Runnable outermost = slot;
    for (int i = captures.size() - 1; i >= 0; i--) {
      outermost =
          requireNonNull(
              captures.get(i).apply(outermost),
              "The function given to propagate returned null. Return a Runnable that runs the work.");
    }
    wrapped = outermost;
  }

  @Override
  public void execute(Runnable work) {
    slot.work = work;
    try {
      wrapped.run();
      if (slot.work != null) {
        throw new IllegalStateException(
            "A wrapper from propagate returned without running the work. Run it once, on the calling thread.");
      }
    } finally {
      slot.work = null;
    }
  }

  /** What the wrappers run. */
  public static final class Slot implements Runnable {
    private @Nullable Runnable work;

    private Slot() {}

    @Override
    public void run() {
      Runnable taken = work;
      work = null;
      requireNonNull(
              taken, "A wrapper from propagate ran its work twice, or late. Run it once, at once.")
          .run();
    }
  }
}
