package io.dueloop.internal.loop;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.spi.SelectorProvider;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * What a simulation puts in the place of the operating system, for one loop. Only {@code
 * dueloop-sim} implements it. Unless a method says otherwise, only the loop's owner calls it.
 */
public interface World {
  /**
   * Changes with this interface or {@link SimulatedLoop}. The compiler copies it into its users.
   */
  int VERSION = 3;

  /** Marks the thread that runs a simulation, on which no real loop may be built. */
  interface Runner {
    /** Whether a crashed host's code, on top of which the run goes on, holds a monitor. */
    boolean holdsMonitor();
  }

  /** {@link #VERSION} as the core has it. */
  static int version() {
    return VERSION;
  }

  /** Where the loop's sockets and its selector come from. */
  SelectorProvider provider();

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
