package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import jdk.internal.vm.ThreadContainer;
import org.jspecify.annotations.Nullable;

/** The life of a program's threads, each of which is a {@link Strand}. */
public final class ThreadHooks {
  /** The frames of {@link #stackTrace} and of the runner's own method. */
  private static final int OWN_FRAMES = 2;

  private ThreadHooks() {}

  public static Thread currentThread() {
    Thread real = Thread.currentThread();
    Strand strand = Strand.ofRunner(real);
    return strand == null ? real : strand.visible;
  }

  public static Thread maskForCarrier(Thread carrier) {
    Strand strand = Strand.current();
    return strand == null ? carrier : strand.visible;
  }

  public static void made(Thread thread) {
    Guest guest = Guest.current();
    if (guest != null) {
      Internals.setId(thread, guest.newThreadId());
    }
  }

  public static String newName() {
    return "Thread-" + Guest.require().own("thread names", AtomicInteger::new).getAndIncrement();
  }

  /** A virtual thread has its maker's scheduler by now, unless it is the runner of a mask. */
  public static void madeVirtual(Thread virtual) {
    Strand inherited = Strand.ofRunner(virtual);
    if (inherited != null && inherited == Strand.current()) {
      Guest guest = Guest.current();
      if (guest == null) {
        Internals.setScheduler(virtual, Internals.DEFAULT_SCHEDULER);
      } else {
        Internals.setScheduler(virtual, new Strand(guest, virtual));
      }
    }
  }

  public static void startingVirtual(Thread virtual) {
    Guest guest = Guest.current();
    Strand strand = Strand.ofRunner(virtual);
    if (guest != null
        && (strand == null || strand.visible == virtual)
        && virtual.getState() == Thread.State.NEW) {
      requireNonNull(Strand.current()).dieIfDoomed();
      begin(strand != null && strand.guest == guest ? strand : new Strand(guest, virtual));
    }
  }

  public static long id(Thread runner) {
    return requireNonNull(Strand.ofRunner(runner)).id;
  }

  public static int hash(Thread runner) {
    return (int) id(runner);
  }

  public static void start(Thread mask) {
    startIn(mask, null);
  }

  public static void startIn(Thread mask, @Nullable ThreadContainer container) {
    requireNonNull(Strand.current()).dieIfDoomed();
    launch(Guest.require(), mask, container);
  }

  /** From outside the guest too: starts a thread that the simulation has made for it. */
  public static Strand startOn(Guest guest, Thread mask) {
    Internals.setId(mask, guest.newThreadId());
    return launch(guest, mask, null);
  }

  private static Strand launch(Guest guest, Thread mask, @Nullable ThreadContainer container) {
    if (mask.getState() != Thread.State.NEW) {
      throw new IllegalThreadStateException();
    }
    if (container != null) {
      container.add(mask);
    }
    Strand strand = new Strand(guest, mask, () -> runMask(mask, container));
    if (mask.isInterrupted()) {
      strand.runner.interrupt();
    }
    Internals.link(mask, strand);
    begin(strand);
    strand.runner.start();
    return strand;
  }

  private static void begin(Strand strand) {
    Strand starter = Strand.current();
    if (starter != null && starter.startsTask) {
      strand.loop = starter.loop;
    }
    Internals.seed(strand.visible, strand.guest.draw("thread seeds"));
    strand.guest.started(strand);
  }

  @SuppressWarnings("DoNotCall") // This is the thread that the mask stands for.
  private static void runMask(Thread mask, @Nullable ThreadContainer container) {
    Strand strand = behind(mask);
    try {
      strand.dieIfDoomed();
      mask.run();
    } catch (Throwable error) {
      uncaught(mask, error);
    } finally {
      strand.ended = true;
      if (container != null) {
        container.remove(mask);
      }
      synchronized (mask) {
        mask.notifyAll();
      }
    }
  }

  /** Any is an event. A failed assertion that the program has no handler for also fails the run. */
  public static void uncaught(Thread thread, Throwable error) {
    Strand strand = requireNonNull(Strand.current());
    if (strand.isDying()) {
      return;
    }
    StackTraceElement[] frames = error.getStackTrace();
    strand.guest.log(
        "loses the thread",
        "'" + thread.getName() + "' to " + error + (frames.length > 0 ? " at " + frames[0] : ""));
    Thread.UncaughtExceptionHandler handler = thread.getUncaughtExceptionHandler();
    if (handler != null && (handler.getClass() != ThreadGroup.class || defaultHandler() != null)) {
      try {
        handler.uncaughtException(thread, error);
      } catch (Throwable ignored) {
        // As the JVM does.
      }
    } else if (error instanceof AssertionError) {
      strand.guest.fail("Thread '" + thread.getName() + "' threw", error);
    }
  }

  public static Thread.@Nullable UncaughtExceptionHandler defaultHandler() {
    return handlerSlot().get();
  }

  public static void setDefaultHandler(Thread.@Nullable UncaughtExceptionHandler handler) {
    handlerSlot().set(handler);
  }

  private static AtomicReference<Thread.@Nullable UncaughtExceptionHandler> handlerSlot() {
    return Guest.require()
        .own(
            "default handler",
            () -> new AtomicReference<Thread.@Nullable UncaughtExceptionHandler>());
  }

  static Strand behind(Thread mask) {
    return requireNonNull(Strand.ofMask(mask));
  }

  public static void interrupt(Thread mask) {
    behind(mask).runner.interrupt();
  }

  public static boolean isInterrupted(Thread mask) {
    return behind(mask).runner.isInterrupted();
  }

  public static boolean isAlive(Thread mask) {
    return !behind(mask).ended;
  }

  public static Thread.State state(Thread mask) {
    Strand strand = behind(mask);
    return strand.ended ? Thread.State.TERMINATED : strand.runner.getState();
  }

  public static StackTraceElement[] stackTrace(Thread mask) {
    Strand strand = behind(mask);
    StackTraceElement[] frames = strand.runner.getStackTrace();
    return strand == Strand.current()
        ? Arrays.copyOfRange(frames, OWN_FRAMES, frames.length)
        : frames;
  }

  /** As in a JVM, virtual threads are left out. */
  public static Thread[] all() {
    return Guest.require().strands().stream()
        .map(strand -> strand.visible)
        .filter(thread -> !thread.isVirtual())
        .toArray(Thread[]::new);
  }

  public static Map<Thread, StackTraceElement[]> allStackTraces() {
    Map<Thread, StackTraceElement[]> traces = new LinkedHashMap<>();
    for (Thread thread : all()) {
      traces.put(thread, thread.getStackTrace());
    }
    return traces;
  }
}
