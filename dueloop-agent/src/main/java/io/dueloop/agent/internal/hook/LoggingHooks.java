package io.dueloop.agent.internal.hook;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Filter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a boot's use of {@code java.util.logging} out of the next. A process has a manager of its
 * own. Ordinary hosts share the JVM's loggers, as they share the static fields that hold them: each
 * boot has its own handlers there, and other settings are put back after the run.
 */
public final class LoggingHooks {
  private static final AtomicBoolean PREPARED = new AtomicBoolean();
  private static final Map<Logger, Runnable> UNDO = new ConcurrentHashMap<>();

  private LoggingHooks() {}

  /** Before a run. The JVM's own handlers are made at their first use, which no host must be. */
  public static void prepare() {
    if (!PREPARED.getAndSet(true)) {
      Logger.getLogger("").getHandlers();
    }
  }

  private static boolean inProcess() {
    Guest guest = Guest.current();
    return guest != null && guest.isProcess();
  }

  public static LogManager manager(LogManager real) {
    return inProcess() ? Guest.require().own("log manager", () -> new LogManager() {}) : real;
  }

  public static Logger global(Logger real) {
    if (!inProcess()) {
      return real;
    }
    LogManager.getLogManager(); // It asks for this logger as it starts.
    return Guest.require().own("global logger", () -> new Logger(real.getName(), null) {});
  }

  /** What the initializer of a shared class sets up must last, since it never runs again. */
  public static boolean isForOneBoot() {
    Strand strand = Strand.current();
    return strand != null && Guards.inside() && (inProcess() || !strand.isInitializing());
  }

  private static Map<Logger, List<Handler>> changed() {
    return Guest.require().own("log handlers", IdentityHashMap::new);
  }

  private static List<Handler> own(Logger logger) {
    List<Handler> present = List.of(logger.getHandlers());
    return changed().computeIfAbsent(logger, same -> new ArrayList<>(present));
  }

  public static boolean hasOwnHandlers(Logger logger) {
    return Guards.inside() && changed().containsKey(logger);
  }

  public static Handler[] handlers(Logger logger) {
    return Objects.requireNonNull(changed().get(logger)).toArray(new Handler[0]);
  }

  public static void addHandler(Logger logger, Handler handler) {
    own(logger).add(Objects.requireNonNull(handler));
  }

  public static void removeHandler(Logger logger, @Nullable Handler handler) {
    own(logger).remove(handler);
  }

  public static void changing(Logger logger) {
    if (isForOneBoot()) {
      Level level = logger.getLevel();
      Filter filter = logger.getFilter();
      boolean usesParent = logger.getUseParentHandlers();
      UNDO.putIfAbsent(
          logger,
          () -> {
            logger.setLevel(level);
            logger.setFilter(filter);
            logger.setUseParentHandlers(usesParent);
          });
    }
  }

  /** After a run. */
  static void undo() {
    UNDO.values().forEach(Runnable::run);
    UNDO.clear();
  }
}
