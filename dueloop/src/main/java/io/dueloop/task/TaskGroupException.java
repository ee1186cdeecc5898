package io.dueloop.task;

import java.util.List;

/**
 * The failures of a {@link TaskGroup}, or of a race that nobody won. The first is also its cause,
 * and the rest suppressed.
 */
public final class TaskGroupException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final Throwable[] failures;

  /** The first failure that is not itself a group's. */
  private final Throwable innermost;

  /** {@code where} completes "2 failures in". */
  TaskGroupException(String where, List<Throwable> failures) {
    super(summary(where, failures), failures.get(0));
    this.failures = failures.toArray(Throwable[]::new);
    innermost = innermost(failures);
    failures.stream().skip(1).forEach(this::addSuppressed);
  }

  private static Throwable innermost(List<Throwable> failures) {
    return failures.get(0) instanceof TaskGroupException nested
        ? nested.innermost
        : failures.get(0);
  }

  private static String summary(String where, List<Throwable> failures) {
    return failures.size() == 1
        ? "1 failure in " + where + ": " + innermost(failures)
        : failures.size() + " failures in " + where + ", the first: " + innermost(failures);
  }

  /**
   * The children's failures in the order of their ending, and then that of the group's own block. A
   * nested group's arrive as one exception of this class.
   */
  public List<Throwable> failures() {
    return List.of(failures);
  }
}
