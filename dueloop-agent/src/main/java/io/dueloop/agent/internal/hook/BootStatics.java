package io.dueloop.agent.internal.hook;

import java.lang.ref.Cleaner;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the JDK keeps once for each JVM, and a simulation must keep once for each boot. */
public final class BootStatics {
  private static final ForkJoinPool REAL_COMMON_POOL = ForkJoinPool.commonPool();

  private BootStatics() {}

  private static <T> T own(T real, String name, Supplier<T> factory) {
    Guest guest = Guest.current();
    return guest == null ? real : guest.own(name, factory);
  }

  public static ForkJoinPool commonPool(ForkJoinPool real) {
    return Guards.inside() ? own(real, "common pool", Internals::newCommonPool) : real;
  }

  public static @Nullable Executor executor(@Nullable Executor real) {
    return real == REAL_COMMON_POOL ? commonPool(REAL_COMMON_POOL) : real;
  }

  public static ClassLoader systemLoader(ClassLoader real) {
    Guest guest = Guest.current();
    ClassLoader own = guest == null ? null : guest.loader();
    return own != null ? own : real;
  }

  public static AtomicInteger counter(AtomicInteger real) {
    return Guards.inside() ? own(real, "counter", () -> new AtomicInteger(1)) : real;
  }

  public static AtomicLong longCounter(AtomicLong real) {
    return Guards.inside() ? own(real, "long counter", () -> new AtomicLong(1)) : real;
  }

  /** A driver registers as its class is initialized, which for an ordinary host is only once. */
  public static CopyOnWriteArrayList<?> drivers(CopyOnWriteArrayList<?> real) {
    Guest guest = Guest.current();
    return guest != null && guest.isProcess()
        ? guest.own("drivers", CopyOnWriteArrayList::new)
        : real;
  }

  /** As in a JVM, a driver that fails to load ends the search for more. */
  public static void loadDrivers() throws ClassNotFoundException {
    AtomicBoolean loaded = Guest.require().own("drivers are loaded", AtomicBoolean::new);
    if (!loaded.get()) {
      ClassLoader loader = Guest.require().loader();
      try {
        ServiceLoader.load(Class.forName("java.sql.Driver", false, loader), loader)
            .forEach(driver -> {});
      } catch (ServiceConfigurationError ignored) {
        // The program gets "No suitable driver".
      }
      loaded.set(true);
    }
  }

  public static Properties properties(Properties real) {
    return Guards.inside() ? own(real, "properties", () -> new BootProperties(real)) : real;
  }

  /**
   * A boot's system properties. It can read any of the JVM's, but lists only its own and a few that
   * every JVM has. Otherwise one more {@code -D} flag would change the course of a program that
   * goes through them all.
   */
  private static final class BootProperties extends Properties {
    private static final long serialVersionUID = 1;
    private static final Set<String> LISTED =
        Set.of("file.separator", "java.home", "java.version", "line.separator", "os.name");

    private final Properties real;

    BootProperties(Properties real) {
      this.real = real;
      LISTED.forEach(name -> put(name, real.getProperty(name)));
      put("user.dir", HostFiles.WORKING_DIRECTORY);
      put("user.home", HostFiles.WORKING_DIRECTORY);
      put("java.io.tmpdir", HostFiles.TEMPORARY_FOLDER);
    }

    @Override
    public @Nullable String getProperty(String name) {
      return get(name) instanceof String value ? value : null;
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // Nor is that of Properties.
    public @Nullable Object get(Object name) {
      Object own = super.get(name);
      if (own == null && LibraryStatics.turnsNativeCodeOff(name)) {
        return "true";
      }
      return own != null ? own : real.get(name);
    }

    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized")
    public boolean containsKey(Object name) {
      return get(name) != null;
    }
  }

  public static void keep(@Nullable Object referent) {
    Guest guest = Guest.current();
    if (guest != null && referent != null) {
      guest.kept.add(referent);
    }
  }

  /** The action runs only if it is asked for. */
  public static Cleaner.Cleanable register(Cleaner cleaner, Object owner, Runnable action) {
    if (!Guards.inside()) {
      return cleaner.register(owner, action);
    }
    AtomicBoolean done = new AtomicBoolean();
    return () -> {
      if (!done.getAndSet(true)) {
        action.run();
      }
    };
  }
}
