package io.dueloop.internal.signal;

import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Require;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One signal of the process, and all who listen for it. The JVM has room for one handler of each
 * signal, so nothing else in Dueloop installs any. Any thread may use this.
 *
 * <p>Our handler is installed with the first listener, and the one that it replaced comes back when
 * the last has left. A signal goes to all listeners or, if there is none, to the fallback. That
 * stands in for the JVM's own handler only: one that the program has installed keeps its signal.
 */
public final class ProcessSignal {
  /** The JVM lets a handler for these replace its own, and then misbehaves. */
  private static final Set<String> TAKEN_SILENTLY = Set.of("BUS", "PIPE", "USR2", "XFSZ");

  /** If the process was started with one of these ignored, the JVM leaves it so. */
  private static final Set<String> STAY_IGNORED = Set.of("HUP", "INT", "TERM");

  /** By number, since some signals have two names. */
  private static final Map<Integer, ProcessSignal> ALL = new HashMap<>();

  private static volatile boolean jvmDeliversSignals;

  /** The {@link System#nanoTime} of the last SIGINT, if there was one. */
  private static volatile @Nullable Long interruptedAt;

  private final JdkSignal signal;
  private final Object handler;
  private final Set<Runnable> listeners = new LinkedHashSet<>();
  private @Nullable Runnable fallback;
  private boolean installed;
  private boolean warned;

  /** The handler that ours last replaced. */
  private @Nullable Object replaced;

  /** The JVM's own handler, if ours has ever replaced it. */
  private @Nullable Object jvmExit;

  private ProcessSignal(JdkSignal signal) {
    this.signal = signal;
    this.handler = signal.newHandler(this::dispatch);
  }

  /**
   * Real nanoseconds since the process last received SIGINT, or {@link Long#MAX_VALUE} if it never
   * has. Only a signal that came while Dueloop handled SIGINT counts.
   */
  public static long nanosSinceInterrupt() {
    Long at = interruptedAt;
    return at == null ? Long.MAX_VALUE : System.nanoTime() - at;
  }

  /** A user's name for a signal in capitals, without "SIG". */
  public static String shortName(String signal) {
    String name = Require.given(signal, "signal").toUpperCase(Locale.ROOT);
    return name.startsWith("SIG") ? name.substring("SIG".length()) : name;
  }

  /**
   * Looks up a user's name for a signal.
   *
   * @throws IllegalArgumentException if there is no such signal, or the JVM needs it
   * @throws UnsupportedOperationException if this JVM cannot handle signals
   */
  public static ProcessSignal named(String signal) {
    String name = shortName(signal);
    ProcessSignal found = lookUp(name, signal);
    if (!jvmDeliversSignals) {
      lookUp("INT", "INT").checkJvmDeliversSignals();
    }
    if (TAKEN_SILENTLY.contains(name)) {
      throw found.refusal();
    }
    return found;
  }

  /** Those of the signals that this system has, and none on a JVM that cannot handle signals. */
  static List<ProcessSignal> thoseOf(String... names) {
    List<ProcessSignal> found = new ArrayList<>();
    for (String name : names) {
      try {
        found.add(lookUp(name, name));
      } catch (IllegalArgumentException | UnsupportedOperationException absent) {
        // The JVM's shutdown hooks are all that there is.
      }
    }
    return found;
  }

  int number() {
    return signal.number;
  }

  boolean isInterrupt() {
    return signal.name.equals("INT");
  }

  /** Whether it is INT or TERM, whose sender wants the process to end. */
  public boolean asksToStop() {
    return isInterrupt() || signal.name.equals("TERM");
  }

  private static synchronized ProcessSignal lookUp(String name, String asGiven) {
    JdkSignal signal = new JdkSignal(name, asGiven);
    return ALL.computeIfAbsent(signal.number, number -> new ProcessSignal(signal));
  }

  /** Under -Xrs the JVM refuses INT. It accepts handlers for most others, but never calls them. */
  private synchronized void checkJvmDeliversSignals() {
    if (!install()) {
      throw new UnsupportedOperationException(
          "This JVM handles no signals. Start it without -Xrs and -XX:+ReduceSignalUsage.");
    }
    restoreIfUnused();
    jvmDeliversSignals = true;
  }

  /**
   * The listener runs on a thread of the JVM's, and must not block.
   *
   * @throws IllegalArgumentException if this signal cannot be handled
   */
  public void listen(Runnable listener) {
    synchronized (this) {
      if (!install()) {
        throw refusal();
      }
      listeners.add(listener);
      if (warned || !staysIgnored()) {
        return;
      }
      warned = true;
    }
    Log.warning(
        "SIG"
            + signal.name
            + " will never arrive: the process was started with it ignored, as by nohup or a"
            + " script's '&'. Start it in another way, or use another signal, such as USR1.");
  }

  /** A signal that is being dispatched may still reach the listener. */
  public synchronized void unlisten(Runnable listener) {
    listeners.remove(listener);
    restoreIfUnused();
  }

  /** Sets what the signal does in place of ending the JVM, or with null takes that back. */
  synchronized void replaceJvmExit(@Nullable Runnable action) {
    fallback = action;
    if (action != null) {
      install();
    }
    restoreIfUnused();
  }

  private boolean install() {
    Object before = signal.install(handler);
    installed = before != null;
    if (before != null && !handler.equals(before)) {
      replaced = before;
      if (JdkSignal.exitsJvm(before)) {
        jvmExit = before;
      }
    }
    return installed;
  }

  private void restoreIfUnused() {
    if (installed
        && listeners.isEmpty()
        && replaced != null
        && (fallback == null || !JdkSignal.exitsJvm(replaced))) {
      installed = false;
      Object latest = signal.install(replaced);
      if (latest != null && !latest.equals(handler) && !staysIgnored()) {
        signal.install(latest); // Other code has replaced our handler meanwhile, and keeps its own.
      }
    }
  }

  private boolean staysIgnored() {
    return STAY_IGNORED.contains(signal.name) && replaced != null && signal.ignores(replaced);
  }

  private void dispatch() {
    if (isInterrupt()) {
      interruptedAt = System.nanoTime();
    }
    recipients().forEach(Runnable::run);
  }

  private synchronized List<Runnable> recipients() {
    if (!listeners.isEmpty()) {
      return List.copyOf(listeners);
    }
    if (fallback != null && jvmExit != null) {
      return List.of(fallback);
    }
    // We left while the signal was on its way, or a later handler passes it on to ours.
    Object usual = jvmExit != null ? jvmExit : replaced;
    return usual == null ? List.of() : List.of(() -> signal.call(usual));
  }

  private IllegalArgumentException refusal() {
    return new IllegalArgumentException(
        "SIG"
            + signal.name
            + " cannot be handled: the JVM or the system keeps it for itself. Use another, such as"
            + " HUP, TERM or USR1.");
  }
}
