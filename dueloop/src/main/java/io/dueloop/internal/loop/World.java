package io.dueloop.internal.loop;

import io.dueloop.EventLoop;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a simulation puts in the place of the operating system, for one loop. Only {@code
 * dueloop-sim} implements it. Unless a method says otherwise, only the loop's owner calls it.
 */
public interface World {
  /**
   * Changes with this interface or {@link SimulatedLoop}. The compiler copies it into its users.
   */
  int VERSION = 4;

  /** How many cores a simulated host has, on any real machine. */
  int CORES = 4;

  /** Marks the thread that runs a simulation, on which no real loop may be built. */
  interface Runner {
    /**
     * Whether a crashed or blocked host's code, on top of which the run goes on, holds a monitor.
     */
    boolean holdsMonitor();

    /** The world of the host whose code it is running, if any. */
    @Nullable World world();
  }

  /** From any thread: the world of the calling code, or null if that is no host's. */
  static @Nullable World ofCaller() {
    Engine current = CurrentLoop.get();
    if (current != null) {
      return current.world;
    }
    return Thread.currentThread() instanceof Runner runner ? runner.world() : null;
  }

  /** {@link #VERSION} as the core has it. */
  static int version() {
    return VERSION;
  }

  /** From any thread: whether this is the loop that the host booted with, which never closes. */
  boolean isMainLoop();

  /** From the host's code: a name for another loop, the same in every run. */
  String nextLoopName();

  /** From the host's code: builds another loop of this host. It may change the builder. */
  EventLoop addLoop(EventLoop.Builder builder);

  /** From any thread: the loop has been started, or asked to stop. */
  void runChanged();

  /**
   * From any thread: the loop has been asked to close. The result takes the place of blocking until
   * it has closed, or that much time has passed.
   */
  Runnable closing(long patienceNanos);

  /** Where the loop's sockets come from. */
  SelectorProvider provider();

  /** Opens the selector that this loop polls, which never waits. */
  SelectorProvider pollerProvider();

  /** Makes the poller that the user has asked for. If it has to refuse that one, it closes it. */
  <T> T openPoller(Supplier<T> factory, Function<T, AutoCloseable> closer);

  /** Takes the place of the system's resolver. */
  List<InetAddress> resolve(String host) throws UnknownHostException;

  /** Runs work that was meant for {@code executor}, later, and in order with its other work. */
  void offload(Executor executor, Runnable work);

  /**
   * Interrupts work that was given to {@link #offload}, if it counts as having begun. Returns false
   * if it does not, and the caller then cancels it.
   */
  boolean interrupt(Runnable work);

  /** From any thread: code that is not on the loop has given it work. */
  void handedOff();

  /** A task is writing these bytes, which will reach the socket from a later callback. */
  void willWrite(ByteBuffer data);

  /** A task or a future has failed. Whether anybody awaits it is not yet known. */
  void futureFailed(Throwable error);

  /** The one object of a class that all loops of the simulation share. */
  <T> T shared(Class<T> type, Supplier<T> factory);

  /** The error for something that would reach outside the simulation. */
  static UnsupportedOperationException refusal(String what, String cure) {
    return new UnsupportedOperationException(what + " cannot be used in a simulation. " + cure);
  }
}
