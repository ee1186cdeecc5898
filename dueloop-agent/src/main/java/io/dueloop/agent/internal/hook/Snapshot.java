package io.dueloop.agent.internal.hook;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import jdk.internal.misc.Unsafe;
import org.jspecify.annotations.Nullable;

/** Where a simulated thread has stopped, what it waits for, and which monitors it holds. */
public final class Snapshot {
  private static final Unsafe UNSAFE = Unsafe.getUnsafe();
  private static final long OWNER =
      UNSAFE.objectFieldOffset(AbstractOwnableSynchronizer.class, "exclusiveOwnerThread");
  private static final Method TAKE = method("of", Thread.class);
  private static final Method STACK = method("stackTrace");
  private static final Method BLOCKED_ON = method("blockedOn");
  private static final Method WAITING_ON = method("waitingOn");
  private static final Method MONITORS_AT = method("ownedMonitorsAt", int.class);

  public final Strand strand;
  public final Thread.State state;
  public final List<StackTraceElement> stack;

  /** A monitor's object, or what it has parked for. */
  public final @Nullable Object awaited;

  public final boolean isParked;
  public final List<Object> monitors = new ArrayList<>();

  /** The thread must be alive, and not running. */
  public Snapshot(Strand strand) {
    this.strand = strand;
    state = stateOf(strand);
    Object taken = call(TAKE, null, strand.runner);
    stack = taken == null ? List.of() : List.of((StackTraceElement[]) call(STACK, taken));
    Object blocker = LockSupport.getBlocker(strand.runner);
    isParked = blocker != null;
    Object known = isParked ? blocker : strand.deniedMonitor;
    awaited = known != null || taken == null ? known : awaitedMonitor(taken);
    for (int depth = 0; depth < stack.size(); depth++) {
      for (Object held : ((Stream<?>) call(MONITORS_AT, taken, depth)).toArray()) {
        if (held != null && (isParked || held != awaited) && !holdsMonitor(held)) {
          monitors.add(held);
        }
      }
    }
  }

  private @Nullable Object awaitedMonitor(Object taken) {
    for (Method question : List.of(BLOCKED_ON, WAITING_ON)) {
      try {
        return call(question, taken);
      } catch (IllegalStateException inAnotherState) {
        // It may answer the next.
      }
    }
    return null;
  }

  public static Thread.State stateOf(Strand strand) {
    return strand.deniedMonitor != null ? Thread.State.BLOCKED : strand.runner.getState();
  }

  /** Whether it waits to take a lock, with no limit on time. This needs no snapshot. */
  public static boolean waitsForLock(Strand strand) {
    Thread.State state = stateOf(strand);
    return state == Thread.State.BLOCKED
        || (state == Thread.State.WAITING
            && LockSupport.getBlocker(strand.runner) instanceof AbstractOwnableSynchronizer);
  }

  /** Whether it holds the lock that the other waits for. */
  public boolean holdsUp(Snapshot waiter) {
    if (waiter.isParked) {
      return waiter.awaited instanceof AbstractOwnableSynchronizer lock
          && UNSAFE.getReference(lock, OWNER) == strand.visible;
    }
    return waiter.state == Thread.State.BLOCKED && holdsMonitor(waiter.awaited);
  }

  /** Whether it waits for the lock that the other waits for, or for one of its conditions. */
  public boolean queuesWith(Snapshot waiter) {
    if (awaited instanceof AbstractQueuedSynchronizer.ConditionObject condition) {
      return waiter.awaited instanceof AbstractQueuedSynchronizer lock && lock.owns(condition);
    }
    if (awaited instanceof AbstractQueuedLongSynchronizer.ConditionObject condition) {
      return waiter.awaited instanceof AbstractQueuedLongSynchronizer lock && lock.owns(condition);
    }
    return awaited != null && awaited == waiter.awaited;
  }

  public boolean holdsMonitor(@Nullable Object object) {
    return monitors.stream().anyMatch(held -> held == object);
  }

  private static Method method(String name, Class<?>... parameters) {
    try {
      Method method =
          Class.forName("jdk.internal.vm.ThreadSnapshot").getDeclaredMethod(name, parameters);
      method.setAccessible(true);
      return method;
    } catch (ReflectiveOperationException changed) {
      throw new LinkageError("This JDK's thread dumps are not as the agent knows them.", changed);
    }
  }

  private static Object call(Method method, @Nullable Object receiver, Object... arguments) {
    try {
      return method.invoke(receiver, arguments);
    } catch (ReflectiveOperationException failed) {
      throw Internals.rethrow(failed.getCause() != null ? failed.getCause() : failed);
    }
  }
}
