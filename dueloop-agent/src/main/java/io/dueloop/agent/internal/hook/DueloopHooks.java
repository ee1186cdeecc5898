package io.dueloop.agent.internal.hook;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Dueloop's own core. A process has a copy of it, which works much as in a JVM. An ordinary host
 * shares the JVM's with other hosts and with real loops, and so must leave its threads and its
 * static state alone.
 */
public final class DueloopHooks {
  private DueloopHooks() {}

  /** Whether the caller is the code of an ordinary host. */
  public static boolean sharesCore() {
    Guest guest = Guest.current();
    return guest != null && !guest.isProcess();
  }

  private static <T> T own(T shared, String name, Supplier<T> factory) {
    return sharesCore() ? Guest.require().own(name, factory) : shared;
  }

  public static Executor workers(Executor shared) {
    return own(shared, "workers", Executors::newCachedThreadPool);
  }

  public static AtomicLong loopNumbers(AtomicLong shared) {
    return own(shared, "loop numbers", AtomicLong::new);
  }

  public static Set<?> raceLosers(Set<?> shared) {
    return own(shared, "race losers", HashSet::new);
  }

  public static void runAtOnce(Executor queue, Runnable job) {
    workers(queue).execute(job);
  }

  public static void enterInitializer() {
    Strand strand = Strand.current();
    if (strand != null && !strand.guest.isProcess()) {
      strand.goOutside();
    }
  }

  public static void leaveInitializer() {
    Strand strand = Strand.current();
    if (strand != null && !strand.guest.isProcess()) {
      strand.comeBack();
    }
  }

  /** Only its loop's thread starts a task, or another task of that loop. */
  public static void startTask(Thread task) {
    Strand starter = Strand.current();
    if (starter == null) {
      task.start();
      return;
    }
    starter.loop = starter.loop != null ? starter.loop : starter;
    starter.startsTask = true;
    try {
      task.start();
    } finally {
      starter.startsTask = false;
    }
  }

  /** The ids of the owner of the lock that the thread waits for, of that one's, and so on. */
  public static Set<Long> ownersBehind(Thread thread) {
    List<Snapshot> others =
        Guest.require().strands().stream()
            .filter(strand -> strand != Strand.current())
            .map(Snapshot::new)
            .toList();
    Set<Long> ids = new HashSet<>();
    Snapshot next = first(others, each -> each.strand.visible == thread);
    while (next != null && Snapshot.waitsForLock(next.strand)) {
      Snapshot waiter = next;
      next = first(others, each -> each.holdsUp(waiter));
      if (next != null && !ids.add(next.strand.visible.threadId())) {
        break;
      }
    }
    return ids;
  }

  private static @Nullable Snapshot first(List<Snapshot> threads, Predicate<Snapshot> test) {
    return threads.stream().filter(test).findFirst().orElse(null);
  }

  public static long noLead() {
    return 0;
  }

  public static boolean mayBegin() {
    return true;
  }

  @SuppressWarnings("DoNotCallSuggester") // Only rewritten code calls it.
  public static Object refuseSignals() {
    throw new UnsupportedOperationException(
        "Signals cannot be used on an ordinary host of a simulation. Run the program with"
            + " sim.process.");
  }
}
