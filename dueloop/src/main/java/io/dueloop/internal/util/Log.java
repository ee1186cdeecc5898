package io.dueloop.internal.util;

import java.lang.System.Logger.Level;
import java.util.regex.Pattern;

/** Dueloop's one logger. It is looked up at first use, so a quiet program never pays for it. */
public final class Log {
  private static final System.Logger LOGGER = System.getLogger("io.dueloop");

  private static final Pattern LINE_BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]");

  private Log() {}

  public static void info(String message) {
    LOGGER.log(Level.INFO, message);
  }

  public static void warning(String message) {
    LOGGER.log(Level.WARNING, message);
  }

  public static void error(String message, Throwable error) {
    LOGGER.log(Level.ERROR, message, error);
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
    return "'" + LINE_BREAKS.matcher(name).replaceAll("\uFFFD") + "'";
  }
}
