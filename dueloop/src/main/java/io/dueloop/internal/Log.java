package io.dueloop.internal;

import java.lang.System.Logger.Level;

/** Dueloop's one logger. It is looked up at first use, so a quiet program never pays for it. */
public final class Log {
  private static final System.Logger LOGGER = System.getLogger("io.dueloop");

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

  /** A name that a user chose, in quotes, and unable to start a line of its own in a log. */
  public static String quote(String name) {
    return "'" + name.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "\uFFFD") + "'";
  }
}
