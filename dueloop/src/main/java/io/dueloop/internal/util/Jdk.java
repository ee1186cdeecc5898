package io.dueloop.internal.util;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The one place that reaches for what Java 17 lacks: virtual threads, and carrying them. */
public final class Jdk {
  /** Not initialized, since that starts a thread, and there may be none to be had. */
  private static final @Nullable Class<?> VIRTUAL_THREAD = load("java.lang.VirtualThread");

  private Jdk() {}

  private static @Nullable Class<?> load(String name) {
    return Class.forName(Thread.class.getModule(), name);
  }

  public static boolean hasVirtualThreads() {
    return Virtual.FACTORY != null;
  }

  /** Whether {@code java.lang} is open to us, and still looks as we know it. */
  public static boolean canCarry() {
    return hasVirtualThreads() && Carrying.ACCESS != null;
  }

  /** The JVM flag that {@link #canCarry} needs, as this copy of Dueloop was loaded. */
  public static String carryingFlag() {
    Module module = Jdk.class.getModule();
    return "--add-opens java.base/java.lang="
        + (module.isNamed() ? module.getName() : "ALL-UNNAMED");
  }

  public static boolean isVirtual(Thread thread) {
    return thread.getClass() == VIRTUAL_THREAD;
  }

  /** An unstarted virtual thread. */
  public static Thread newVirtualThread(Runnable body) {
    return requireNonNull(Virtual.FACTORY).newThread(body);
  }

  /** An unstarted virtual thread that gives its continuation to {@code scheduler} to be run. */
  public static Thread newCarriedThread(Executor scheduler, Runnable body) {
    try {
      return (Thread) requireNonNull(Carrying.ACCESS).newThread.invokeExact(scheduler, body);
    } catch (Throwable e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }

  /** The scheduler of a virtual thread, or null for another thread or if none can be carried. */
  public static @Nullable Executor schedulerOf(Thread thread) {
    if (!isVirtual(thread) || Carrying.ACCESS == null) {
      return null;
    }
    try {
      return (Executor) Carrying.ACCESS.schedulerOf.invokeExact(thread);
    } catch (Throwable e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }

  /** What an interrupt of the thread would close or wake, if anything. Needs {@link #canCarry}. */
  public static @Nullable Object blockerOf(Thread thread) {
    try {
      return (Object) requireNonNull(Carrying.ACCESS).blockerOf.invokeExact(thread);
    } catch (Throwable e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }

  /** The scheduler of ordinary virtual threads. Needs {@link #canCarry}. */
  public static Executor defaultScheduler() {
    return requireNonNull(Carrying.ACCESS).defaultScheduler;
  }

  /** Whether the calling thread is inside {@code synchronized}. Needs {@link #canCarry}. */
  public static boolean holdsMonitor() {
    return holdsMonitor(holder -> true);
  }

  /** As {@link #holdsMonitor()}, but only in the methods of classes whose names pass the test. */
  public static boolean holdsMonitor(Predicate<String> holders) {
    return requireNonNull(Carrying.ACCESS).holdsMonitor(holders);
  }

  /** False only if {@code java.lang} is open to us, and shows that the thread never had any. */
  public static boolean mayHaveThreadLocals(Thread thread) {
    return Locals.OWN == null
        || Locals.INHERITED == null
        || Locals.OWN.get(thread) != null
        || Locals.INHERITED.get(thread) != null;
  }

  private static final class Locals {
    static final @Nullable VarHandle OWN = open("threadLocals");
    static final @Nullable VarHandle INHERITED = open("inheritableThreadLocals");

    private static @Nullable VarHandle open(String field) {
      try {
        return MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup())
            .unreflectVarHandle(Thread.class.getDeclaredField(field));
      } catch (ReflectiveOperationException closedOrChanged) {
        return null;
      }
    }
  }

  private static final class Virtual {
    static final @Nullable ThreadFactory FACTORY = factory();

    private static @Nullable ThreadFactory factory() {
      try {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory)
            Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
      } catch (ReflectiveOperationException before21) {
        return null;
      }
    }
  }

  /** A record, so that the JIT compiler trusts its fields to be constants. */
  private record Access(
      MethodHandle newThread,
      MethodHandle schedulerOf,
      MethodHandle blockerOf,
      Executor defaultScheduler,
      StackWalker liveFrames,
      MethodHandle monitorsOf) {

    boolean holdsMonitor(Predicate<String> holders) {
      return liveFrames.walk(
          frames ->
              frames.anyMatch(frame -> hasMonitor(frame) && holders.test(frame.getClassName())));
    }

    private boolean hasMonitor(StackWalker.StackFrame frame) {
      try {
        return ((Object[]) monitorsOf.invoke(frame)).length > 0;
      } catch (Throwable e) {
        throw Sneaky.<RuntimeException>rethrow(e);
      }
    }
  }

  private static final class Carrying {
    static final @Nullable Access ACCESS = open();

    private static @Nullable Access open() {
      try {
        MethodHandles.Lookup lang =
            MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
        Class<?> builder = lang.findClass("java.lang.ThreadBuilders$VirtualThreadBuilder");
        Class<?> liveFrame = lang.findClass("java.lang.LiveStackFrame");
        MethodHandle newThread =
            MethodHandles.filterArguments(
                lang.findVirtual(
                    builder, "unstarted", MethodType.methodType(Thread.class, Runnable.class)),
                0,
                lang.findConstructor(builder, MethodType.methodType(void.class, Executor.class)));
        Class<?> virtual = lang.findClass("java.lang.VirtualThread");
        Field own = virtual.getDeclaredField("scheduler");
        own.setAccessible(true);
        Field scheduler = virtual.getDeclaredField("DEFAULT_SCHEDULER");
        scheduler.setAccessible(true);
        Field blocker = Thread.class.getDeclaredField("nioBlocker");
        blocker.setAccessible(true);
        Method walker = liveFrame.getMethod("getStackWalker");
        walker.setAccessible(true);
        Access access =
            new Access(
                newThread,
                lang.unreflectGetter(own)
                    .asType(MethodType.methodType(Executor.class, Thread.class)),
                lang.unreflectGetter(blocker)
                    .asType(MethodType.methodType(Object.class, Thread.class)),
                (Executor) scheduler.get(null),
                (StackWalker) walker.invoke(null),
                lang.findVirtual(liveFrame, "getMonitors", MethodType.methodType(Object[].class)));
        access.holdsMonitor(holder -> true);
        // A JVM without continuations has all of the above, and refuses only this.
        Thread unused =
            (Thread) newThread.invokeExact((Executor) Runnable::run, (Runnable) () -> {});
        // The JDK's socket pollers are virtual threads. If a carried task were the first to need
        // them, they would inherit its scheduler for the life of the JVM.
        Class.forName("sun.nio.ch.Poller");
        makeUnparkerDaemon(virtual);
        return access;
      } catch (Throwable closedOrChanged) {
        return null;
      }
    }

    /**
     * Java 21 ends timed parks on a thread that is a daemon only if the first carrier to need it is
     * one. A loop's thread may not be, and the JVM would then never exit.
     */
    private static void makeUnparkerDaemon(Class<?> virtual) throws IllegalAccessException {
      Field field;
      try {
        field = virtual.getDeclaredField("UNPARKER");
      } catch (NoSuchFieldException laterJdk) {
        return;
      }
      field.setAccessible(true);
      if (field.get(null) instanceof ThreadPoolExecutor unparker) {
        ThreadFactory factory = unparker.getThreadFactory();
        unparker.setThreadFactory(
            body -> {
              Thread thread = factory.newThread(body);
              thread.setDaemon(true);
              return thread;
            });
      }
    }
  }
}
