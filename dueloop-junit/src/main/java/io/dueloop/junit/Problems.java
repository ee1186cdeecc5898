package io.dueloop.junit;

import io.dueloop.LoopFailure;
import java.util.ArrayList;
import java.util.List;

/** What fails a test besides its own exception. Whichever thread has the loop may add to it. */
final class Problems {
  /** A ticker that throws does so on every tick. */
  private static final int MOST_FAILURES = 10;

  private final List<String> texts = new ArrayList<>();
  private final List<Throwable> errors = new ArrayList<>();
  private long leftOut;

  synchronized void add(LoopFailure failure) {
    if (errors.size() == MOST_FAILURES) {
      leftOut++;
      return;
    }
    errors.add(failure.error());
    texts.add(Reports.failure(failure));
  }

  synchronized void add(String text) {
    texts.add(text);
  }

  /** The first exception becomes the cause, and the others are suppressed. Each is thrown once. */
  synchronized void throwIfAny() {
    if (texts.isEmpty()) {
      return;
    }
    String more =
        leftOut == 0 ? "" : "\n... and " + leftOut + " more that reached the loop's handler";
    AssertionError verdict =
        new AssertionError(
            String.join("\n", texts) + more, errors.isEmpty() ? null : errors.get(0));
    errors.stream().skip(1).forEach(verdict::addSuppressed);
    texts.clear();
    errors.clear();
    leftOut = 0;
    throw verdict;
  }
}
