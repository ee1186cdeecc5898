package io.dueloop.agent.internal.hook;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** The private members of the JDK's threads that we use. All are looked up as the agent starts. */
final class Internals {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final Class<?> VIRTUAL = Thread.ofVirtual().unstarted(() -> {}).getClass();
  private static final int NO_INHERITED_LOCALS = 1 << 2;

  private static final long SCHEDULER = UNSAFE.objectFieldOffset(VIRTUAL, "scheduler");
  private static final long STATE = UNSAFE.objectFieldOffset(VIRTUAL, "state");
  private static final long ON_WAITING_LIST = UNSAFE.objectFieldOffset(VIRTUAL, "onWaitingList");
  private static final long ID = threadField("tid");
  private static final long CONTEXT_LOADER = threadField("contextClassLoader");
  private static final long SEED = threadField("threadLocalRandomSeed");
  private static final long PROBE = threadField("threadLocalRandomProbe");
  private static final long SECOND_SEED = threadField("threadLocalRandomSecondarySeed");

  /** A thread that never runs has no use for this field, so a mask keeps its strand there. */
  private static final long LINK = threadField("scopedValueBindings");

  static final Executor DEFAULT_SCHEDULER;
  private static final int BLOCKED;
  private static final int WAIT;
  private static final int TIMED_WAIT;
  private static final MethodHandle NEW_VIRTUAL;
  private static final MethodHandle UNBLOCK;
  private static final MethodHandle NEW_COMMON_POOL;

  static {
    try {
      MethodHandles.Lookup lang = MethodHandles.privateLookupIn(VIRTUAL, MethodHandles.lookup());
      DEFAULT_SCHEDULER = (Executor) constant(lang, "DEFAULT_SCHEDULER");
      BLOCKED = (int) constant(lang, "BLOCKED");
      WAIT = (int) constant(lang, "WAIT");
      TIMED_WAIT = (int) constant(lang, "TIMED_WAIT");
      var maker = methodType(void.class, Executor.class, String.class, int.class, Runnable.class);
      NEW_VIRTUAL =
          lang.findConstructor(VIRTUAL, maker).asType(maker.changeReturnType(Thread.class));
      UNBLOCK =
          lang.findVirtual(VIRTUAL, "unblock", methodType(void.class))
              .asType(methodType(void.class, Thread.class));
      NEW_COMMON_POOL =
          MethodHandles.privateLookupIn(ForkJoinPool.class, MethodHandles.lookup())
              .findConstructor(ForkJoinPool.class, methodType(void.class, byte.class));
    } catch (ReflectiveOperationException changed) {
      throw new LinkageError("This JDK's threads are not as the agent knows them.", changed);
    }
  }

  private Internals() {}

  private static long threadField(String name) {
    return UNSAFE.objectFieldOffset(Thread.class, name);
  }

  private static Object constant(MethodHandles.Lookup lang, String name)
      throws ReflectiveOperationException {
    return lang.unreflectVarHandle(VIRTUAL.getDeclaredField(name)).get();
  }

  static Thread newVirtualThread(Executor scheduler, String name, Runnable body) {
    try {
      return (Thread) NEW_VIRTUAL.invokeExact(scheduler, name, NO_INHERITED_LOCALS, body);
    } catch (Throwable error) {
      throw rethrow(error);
    }
  }

  static ForkJoinPool newCommonPool() {
    try {
      return (ForkJoinPool) NEW_COMMON_POOL.invokeExact((byte) 0);
    } catch (Throwable error) {
      throw rethrow(error);
    }
  }

  /** Null for a platform thread. */
  static @Nullable Object schedulerOf(Thread thread) {
    return thread.getClass() == VIRTUAL ? UNSAFE.getReference(thread, SCHEDULER) : null;
  }

  static void setScheduler(Thread virtual, Executor scheduler) {
    UNSAFE.putReference(virtual, SCHEDULER, scheduler);
  }

  static @Nullable Object linkOf(Thread mask) {
    return UNSAFE.getReference(mask, LINK);
  }

  static void link(Thread mask, Strand strand) {
    UNSAFE.putReference(mask, LINK, strand);
  }

  /** Only for a thread that will never run, since the JVM knows a monitor's owner by this. */
  static void setId(Thread mask, long id) {
    UNSAFE.putLong(mask, ID, id);
  }

  /** Returns the one that it had. A subclass may override the setter. */
  static @Nullable Object swapContextLoader(Thread thread, @Nullable Object loader) {
    return UNSAFE.getAndSetReference(thread, CONTEXT_LOADER, loader);
  }

  /** Sets the state of the thread's {@code ThreadLocalRandom}, in which zero means none. */
  static void seed(Thread thread, long seed) {
    UNSAFE.putLong(thread, SEED, seed);
    UNSAFE.putInt(thread, PROBE, (int) seed | 1);
    UNSAFE.putInt(thread, SECOND_SEED, (int) (seed >>> 32) | 1);
  }

  /** Whether it waits to enter a monitor, or to be notified. */
  static boolean waitsAtMonitor(Thread virtual) {
    int state = UNSAFE.getIntVolatile(virtual, STATE);
    return state == BLOCKED || state == WAIT || state == TIMED_WAIT;
  }

  static boolean isOnWaitingList(Thread virtual) {
    return UNSAFE.getBooleanVolatile(virtual, ON_WAITING_LIST);
  }

  static void unblock(Thread virtual) {
    try {
      UNBLOCK.invokeExact(virtual);
    } catch (Throwable error) {
      throw rethrow(error);
    }
  }

  /** Throws any exception as it is. The caller throws the result, so that the compiler knows. */
  static Error rethrow(Throwable error) {
    UNSAFE.throwException(error);
    return new AssertionError(error);
  }
}
