package io.dueloop;

import io.dueloop.internal.loop.World;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Several running loops, each on a thread of its own, that close as one: the way to use more than
 * one core. The loops share no state. They talk through {@link EventLoop#execute}, or through
 * {@code Async.submit} where an answer is wanted.
 *
 * <p>A loop whose run is ended by an error or an interrupt tells its exception handler, and closes.
 * The others go on.
 *
 * <p>If a signal ends the JVM and nobody closes the group, it is closed after all shutdown hooks.
 *
 * <p>On a simulated host, the loops have the host's clock, and any uncaught failure fails the run.
 * They take turns in an order that the seed picks, and one may overtake another between any two
 * callbacks or steps of tasks, but never inside one.
 *
 * <p>Any thread may call the methods of a group.
 */
public final class LoopGroup implements AutoCloseable {
  private final List<EventLoop> loops;
  private final AtomicLong turns = new AtomicLong();

  /** Deals out the turns of the loops that have stopped or closed. */
  private final AtomicLong spareTurns = new AtomicLong();

  private LoopGroup(List<EventLoop> loops) {
    this.loops = List.copyOf(loops);
  }

  /**
   * Starts a loop with the default settings for each core. A simulated host has four.
   *
   * @return the group, which keeps the JVM alive until it is closed
   */
  public static LoopGroup start() {
    int cores = World.ofCaller() != null ? World.CORES : Runtime.getRuntime().availableProcessors();
    return start(cores, EventLoop.builder());
  }

  /**
   * Starts {@code size} loops. They are named as the builder says, with "-1", "-2" and so on added.
   * They share the builder's clock, exception handler and observer, which must be thread-safe.
   *
   * @return the group, which keeps the JVM alive until it is closed
   */
  public static LoopGroup start(int size, EventLoop.Builder builder) {
    Require.atLeast(1, size, "size");
    String name = Require.given(builder, "builder").chooseName();
    if (size > 1 && builder.hasVirtualClock()) {
      throw new IllegalArgumentException(
          "The loops would share one VirtualClock, and make each other's timers late. For virtual time, use a size of 1.");
    }
    List<EventLoop> loops = new ArrayList<>();
    try {
      while (loops.size() < size) {
        EventLoop loop = builder.build(name + "-" + (loops.size() + 1));
        loops.add(loop);
        loop.engine.lifecycle.startInGroup();
      }
    } catch (RuntimeException | Error e) {
      loops.forEach(EventLoop::close);
      throw e;
    }
    return new LoopGroup(loops);
  }

  /** The loops, in a list that never changes. */
  public List<EventLoop> loops() {
    return loops;
  }

  /**
   * Each loop in turn. It passes over those that are stopped, closing or closed, unless all are.
   */
  public EventLoop next() {
    EventLoop loop = takeTurn();
    if (takesWork(loop)) {
      return loop;
    }
    List<EventLoop> open = loops.stream().filter(LoopGroup::takesWork).toList();
    return open.isEmpty()
        ? loop
        : open.get(Math.floorMod(spareTurns.getAndIncrement(), open.size()));
  }

  private static boolean takesWork(EventLoop loop) {
    return !loop.engine.scheduler.closing && loop.isRunning();
  }

  private EventLoop takeTurn() {
    return loops.get(Math.floorMod(turns.getAndIncrement(), loops.size()));
  }

  /**
   * {@link #close(Duration)} with the {@linkplain EventLoop.Builder#shutdownGrace grace period} of
   * the builder.
   */
  @Override
  public void close() {
    close(loops.get(0).engine.shutdownGrace);
  }

  /**
   * {@linkplain EventLoop#close(Duration) Closes} all the loops at the same time, and blocks until
   * they are closed.
   *
   * @return true if every task on every loop ended in time
   * @throws IllegalStateException if called from code on one of the loops
   */
  public boolean close(Duration grace) {
    long nanos = Nanos.notNegative(grace, "grace");
    loops.forEach(loop -> loop.engine.lifecycle.refuseCloseFromWithin());
    // A loop that has stopped closes within the call, so the running ones are told first.
    List<BooleanSupplier> closing =
        Stream.concat(loops.stream().filter(EventLoop::isRunning), loops.stream())
            .map(loop -> loop.engine.lifecycle.close(nanos))
            .toList();
    return !closing.stream().map(BooleanSupplier::getAsBoolean).toList().contains(false);
  }
}
