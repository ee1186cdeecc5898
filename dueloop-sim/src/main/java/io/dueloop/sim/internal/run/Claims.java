package io.dueloop.sim.internal.run;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a scenario claims of one run. */
public final class Claims {
  private record Invariant(String claim, BooleanSupplier holds) {}

  private final List<Invariant> invariants = new ArrayList<>();

  /** Each claim of {@code sometimes}, and whether it has held. */
  final Map<String, Boolean> reached = new LinkedHashMap<>();

  private boolean closed;
  private boolean checking;

  public void always(String claim, BooleanSupplier holds) {
    invariants.add(new Invariant(claim, holds));
  }

  void sometimes(String claim, boolean held) {
    if (!closed) {
      reached.merge(claim, held, Boolean::logicalOr);
    }
  }

  /** The first claim of {@code always} that is false, if any. */
  @Nullable String firstFalse() {
    checking = true;
    try {
      for (int i = 0; i < invariants.size(); i++) {
        if (!invariants.get(i).holds.getAsBoolean()) {
          return invariants.get(i).claim;
        }
      }
      return null;
    } finally {
      checking = false;
    }
  }

  boolean areBeingChecked() {
    return checking;
  }

  /** The run has its verdict, so what its clean-up claims does not count. */
  void close() {
    closed = true;
  }
}
