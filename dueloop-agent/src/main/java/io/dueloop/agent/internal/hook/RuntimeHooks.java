package io.dueloop.agent.internal.hook;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A boot as a JVM: its machine, which is the same everywhere, and its end. */
public final class RuntimeHooks {
  private static final int PROCESSORS = 2;
  private static final long HEAP = 1L << 30;
  private static final long PID = 1_000;

  private static final class Shutdown {
    final List<Thread> hooks = new ArrayList<>();
    boolean begun;
  }

  private RuntimeHooks() {}

  public static int processors(Runtime runtime) {
    return Guards.inside() ? PROCESSORS : runtime.availableProcessors();
  }

  public static long heap(long real) {
    return Guards.inside() ? HEAP : real;
  }

  public static long freeHeap(long real) {
    return Guards.inside() ? HEAP / 2 : real;
  }

  public static long pid() {
    return PID;
  }

  private static Shutdown shutdown() {
    return Guest.require().own("shutdown", Shutdown::new);
  }

  private static List<Thread> hooks() {
    if (shutdown().begun) {
      throw new IllegalStateException("Shutdown in progress");
    }
    return shutdown().hooks;
  }

  public static void addShutdownHook(Runtime runtime, Thread hook) {
    if (hooks().contains(hook)) {
      throw new IllegalArgumentException("Hook previously registered");
    }
    hooks().add(hook);
  }

  public static boolean removeShutdownHook(Runtime runtime, Thread hook) {
    return hooks().remove(hook);
  }

  /** As in a JVM, it runs the shutdown hooks, and a second caller waits for good. */
  @SuppressWarnings("ThreadJoinLoop")
  public static void exit(Runtime runtime, int status) {
    Shutdown shutdown = shutdown();
    while (shutdown.begun) {
      Thread.interrupted();
      LockSupport.park();
    }
    shutdown.begun = true;
    shutdown.hooks.forEach(Thread::start);
    for (Thread hook : shutdown.hooks) {
      while (hook.isAlive()) {
        try {
          hook.join();
        } catch (InterruptedException ignored) {
          // As the JVM does.
        }
      }
    }
    FileHooks.exiting();
    halt(runtime, status);
  }

  public static void halt(Runtime runtime, int status) {
    Guest.require().halt(status);
  }
}
