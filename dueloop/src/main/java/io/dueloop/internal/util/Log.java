package io.dueloop.internal.util;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/**
 * Dueloop's one logger. It is looked up at first use, so a quiet program never pays for it. While
 * the JVM exits, logging frameworks shut down at any moment, so reports then go to standard error.
 */
public final class Log {
  private static final System.Logger LOGGER = System.getLogger("io.dueloop");

  private Log() {}

  public static void info(String message) {
    log(Level.INFO, message, null);
  }

  public static void warning(String message) {
    log(Level.WARNING, message, null);
  }

  public static void error(String message, Throwable error) {
    log(Level.ERROR, message, error);
  }

  private static void log(Level level, String message, @Nullable Throwable error) {
    if (JvmExit.hasBegun()) {
      StringWriter text =
          new StringWriter().append(level + ": " + message + System.lineSeparator());
      if (error != null) {
        error.printStackTrace(new PrintWriter(text));
      }
      System.err.print(text);
      if (usesTheJdksLogging()) {
        return; // If that still works, it prints to standard error too.
      }
    }
    LOGGER.log(level, message, error);
  }

  private static boolean usesTheJdksLogging() {
    return System.LoggerFinder.getLoggerFinder().getClass().getClassLoader() == null;
  }

  /** A logger can fail too, for one when it runs out of descriptors. The caller must go on. */
  public static void errorSafely(String message, Throwable error) {
    try {
      error(message, error);
    } catch (Throwable loggerError) {
      Fatal.rethrowIfFatal(loggerError);
      System.err.println(message + ": " + error.getClass().getName());
    }
  }

  /** A name that a user chose, in quotes, and unable to start a line of its own in a log. */
  public static String quote(String name) {
    StringBuilder quoted = new StringBuilder("'");
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      boolean breaksLine = Character.isISOControl(c) || c == '\u2028' || c == '\u2029';
      quoted.append(breaksLine ? '\uFFFD' : c);
    }
    return quoted.append('\'').toString();
  }
}
