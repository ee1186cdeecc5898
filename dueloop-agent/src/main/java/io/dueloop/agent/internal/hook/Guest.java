package io.dueloop.agent.internal.hook;

import java.io.OutputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.spi.SelectorProvider;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One boot of a host, as the hooks see it: what stands in for the JVM and its machine. Only one of
 * a simulation's threads runs at a time, so nothing here needs a lock.
 */
public abstract class Guest {
  private final Map<String, Object> statics = new HashMap<>();

  /** The referents of its weak references, which the collector would clear at times of its own. */
  final List<Object> kept = new ArrayList<>();

  /** The guest whose code is running, or null if the caller is to get the real machine. */
  public static @Nullable Guest current() {
    Strand strand = Strand.current();
    return strand == null || strand.outside > 0 ? null : strand.guest;
  }

  /** For a hook whose guard has found that there is one. */
  static Guest require() {
    Guest guest = current();
    if (guest == null) {
      throw new IllegalStateException("A hook ran outside a simulation.");
    }
    return guest;
  }

  /** This boot's own value for something of which a JVM has one. */
  @SuppressWarnings("unchecked") // Each name has one type.
  final <T> T own(String name, Supplier<T> factory) {
    Object value = statics.get(name);
    if (value == null) {
      value = factory.get();
      statics.put(name, value);
    }
    return (T) value;
  }

  /** The run is over. Whatever still refers to one of its threads must not keep the rest. */
  protected final void release() {
    LoggingHooks.undo();
    statics.clear();
    kept.clear();
  }

  /**
   * Whether it is a whole program with classes of its own, and not a host that shares the test's.
   */
  public abstract boolean isProcess();

  /** The loader of its program's classes, if it is a process. */
  public abstract @Nullable ClassLoader loader();

  /** Whether it has crashed or exited, or its run has ended. Its threads never run again. */
  public abstract boolean isOver();

  /** An id for a thread, which repeats with the seed, and which no other in the run has. */
  public abstract long newThreadId();

  public abstract void started(Strand strand);

  /** The threads that have started and not ended, oldest first. */
  public abstract List<Strand> strands();

  /** The thread can go on. The caller may be any thread, even a real one. */
  public abstract void ready(Strand strand);

  /** Whether the running thread is to let others go first at this point. */
  public abstract boolean preempts();

  /** Whether the running thread would wait for this monitor, and its holder for that thread. */
  public abstract boolean closesCycle(Object monitor);

  /** Runs the action after this long on the host's clock. */
  public abstract Future<?> schedule(Runnable action, long nanos);

  public abstract long nanoTime();

  public abstract Instant instant();

  /** The next random number of a sequence. A draw for one purpose shifts no other's. */
  public abstract long draw(String purpose);

  public abstract SelectorProvider sockets();

  /**
   * The channel is to stand behind a socket of {@code java.net}, and heed interrupts as that does.
   */
  public abstract void makePlain(NetworkChannel channel);

  public abstract InetAddress resolve(String name) throws UnknownHostException;

  /** The name of the host that has this address, if any does. */
  public abstract @Nullable String nameOf(InetAddress address);

  public abstract InetAddress localHost();

  public abstract GuestDisk disk();

  /** Adds an event, such as "db loses the thread ...". */
  public abstract void log(String verb, String text);

  /** A stream whose lines become events that are in no digest. */
  public abstract OutputStream openOutput();

  /** Fails the run, unless the host has crashed. */
  public abstract void fail(String what, Throwable cause);

  /** Ends the boot at once. It never returns. */
  public abstract void halt(int status);
}
