package io.dueloop.internal.loop;

import static java.util.Objects.requireNonNull;

import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.Job;
import io.dueloop.internal.job.Propagation;
import io.dueloop.internal.job.TraceSink;
import io.dueloop.internal.util.Require;
import java.nio.channels.SelectableChannel;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a loop lends to the packages above it. Unless a method says otherwise, only the loop's owner
 * may call it, and it does not check that.
 */
public abstract class LoopAccess {

  private static volatile @Nullable Function<Executor, LoopAccess> lookup;

  private static volatile @Nullable BiFunction<Object, World, SteppedLoop> steppedLoops;

  private final Map<Class<?>, Object> shared = new HashMap<>();
  private volatile @Nullable TaskLifecycle taskLifecycle;

  /** Called once, as {@code EventLoop} is initialized. */
  public static void setLookup(
      Function<Executor, LoopAccess> fromLoop, BiFunction<Object, World, SteppedLoop> fromBuilder) {
    lookup = fromLoop;
    steppedLoops = fromBuilder;
  }

  static SteppedLoop buildStepped(Object builder, World world) {
    return requireNonNull(steppedLoops).apply(builder, world);
  }

  /** From any thread: the access to an {@code EventLoop}. */
  public static LoopAccess of(Executor loop) {
    Require.given(loop, "loop");
    return requireNonNull(lookup).apply(loop);
  }

  /** From any thread: the loop's tasks, if it ever had any. */
  public final @Nullable TaskLifecycle taskLifecycle() {
    return taskLifecycle;
  }

  /** From any thread: the loop's tasks, set up at the first call. */
  public final synchronized TaskLifecycle taskLifecycle(
      Function<LoopAccess, TaskLifecycle> factory) {
    TaskLifecycle present = taskLifecycle;
    if (present == null) {
      present = factory.apply(this);
      taskLifecycle = present;
    }
    return present;
  }

  /** From any thread: the {@code EventLoop}. */
  public abstract Executor loop();

  /** From any thread: throws unless the caller is the owner, or the loop is closed. */
  public abstract void check(String method);

  /** From any thread: throws unless the caller may schedule. */
  public abstract void checkMaySchedule(String method);

  /**
   * From any thread: checks a user's callback, and returns it in the caller's context, ready to be
   * queued.
   */
  public abstract Runnable prepare(Runnable callback);

  /** From any thread: how the loop carries context. */
  public abstract Propagation propagation();

  /** From any thread: how long clean-up may take, as the builder set it. */
  public abstract Duration shutdownGrace();

  /** Adds to the ready queue. Once the loop has finished closing, the entry is dropped. */
  public abstract void enqueue(Runnable entry);

  /**
   * From any thread: queues the result of outside work, which is welcome while the loop closes.
   * Once it is closed, the entry is dropped.
   */
  public abstract void enqueueThreadsafe(Runnable entry);

  /** The work outside its queues that the loop waits for. */
  public abstract PendingWork pending();

  /** From any thread: the simulation that the loop lives in, or null for the real world. */
  public abstract @Nullable World world();

  /** From any thread: where the loop's sockets come from. */
  public final SelectorProvider provider() {
    World world = world();
    return world != null ? world.provider() : SelectorProvider.provider();
  }

  /** From any thread: throws if the loop lives in a simulation, which {@code what} would escape. */
  public final void refuseInSimulation(String what) {
    if (world() != null) {
      throw World.refusal(what, "Put it behind an interface, and give the simulated host a fake.");
    }
  }

  /** From any thread: throws if the loop lives in a simulation, and the channel does not. */
  public final void refuseRealSocket(SelectableChannel channel) {
    World world = world();
    if (world != null && channel.provider() != world.provider()) {
      throw World.refusal(
          "A socket that this host has not opened",
          "Use Net.connect or Net.listen with an address.");
    }
  }

  /** From any thread: whether the loop runs in virtual time, where every run must be the same. */
  public abstract boolean hasVirtualClock();

  /** Whether the loop has begun to close. */
  public abstract boolean isClosing();

  /** The kernel gets a closed channel back at the next poll. This brings that poll forward. */
  public abstract void releaseClosedChannels();

  /** The same, as the present run ends, since that may be before its next poll. */
  public abstract void releaseClosedChannelsAfterRun();

  /** The loop's one object of a class, made at the first call. */
  public final <T> T shared(Class<T> type, Supplier<T> factory) {
    return type.cast(shared.computeIfAbsent(type, absent -> factory.get()));
  }

  /** Has {@code hook} run once as the loop closes, after its tasks have ended. */
  public abstract void addCloseHook(Runnable hook);

  public abstract void removeCloseHook(Runnable hook);

  /** Whether the loop is closing and its tasks have used up their grace, so every await throws. */
  public abstract boolean isGraceOver();

  /**
   * From any thread: sets or removes the loop's one trace sink, if {@code expected} is the present
   * one.
   */
  public abstract boolean replaceTraceSink(@Nullable TraceSink expected, @Nullable TraceSink next);

  /** Tells the exception handler. */
  public abstract void report(String what, Throwable error, @Nullable CallSite site);

  /** From any thread: takes the loop as {@code runForever} does, and runs {@code first} on it. */
  public abstract void runForever(String method, Runnable first);

  /** Throws if the calling task must not suspend where it is. */
  public abstract void checkSuspend();

  /**
   * Passes the baton to the thread of a task, or with null back to that of the run. Only its holder
   * may call this.
   */
  public abstract void passBaton(@Nullable Thread thread);

  /**
   * From any thread: takes the baton from a holder that is blocked, runs {@code work} as the loop's
   * thread would, and gives the baton back. It does nothing if {@code blocked} is not the holder.
   *
   * @param deadlockCheck is run now and then by {@code blocked} while it waits, and may throw
   */
  public abstract void borrowBaton(Thread blocked, Runnable work, Runnable deadlockCheck);

  /**
   * From any thread: if the baton was borrowed from the caller, waits until it is back.
   *
   * @param mayHoldLock whether the caller is inside users' code, and so may be told of a deadlock
   */
  public abstract void awaitTurn(boolean mayHoldLock);

  /** As {@link #awaitTurn}, but it soon gives up. */
  public abstract void awaitTurnBriefly();

  /** Makes an entry of the ready queue do nothing, and returns whether it was there. */
  public abstract boolean disarm(Runnable entry);

  /**
   * For a task that has ended its step on a thread of its own. If the next thing that the loop
   * would do is to run an entry of the given type, moves on to that entry and returns it, for the
   * caller to run. Otherwise the caller must give the baton back.
   */
  public abstract <T extends Job> @Nullable T takeNextIf(Class<T> type);
}
