package io.dueloop.examples;

import io.dueloop.EventLoop;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.io.IOException;
import java.security.GeneralSecurityException;

/** What the network examples share: their arguments, and how they end on bad ones. */
public final class CommandLine {
  private CommandLine() {}

  public static void require(boolean valid, String usage) {
    if (!valid) {
      System.err.println("Usage: bin/example " + usage);
      System.exit(2);
    }
  }

  public static int port(String text, String usage) {
    require(
        text.matches("[0-9]{1,5}") && Integer.parseInt(text) <= 65_535,
        usage + ", where PORT is from 0 to 65535");
    return Integer.parseInt(text);
  }

  /** Runs a main task. A port in use or a bad key store gets one line, not a stack trace. */
  public static void run(Action<Exception> main) {
    explainFailure(() -> Async.run(main));
  }

  public static void run(EventLoop.Builder loop, Action<Exception> main) {
    explainFailure(() -> Async.run(loop, main));
  }

  private static void explainFailure(Action<Exception> program) {
    try {
      program.run();
    } catch (IOException | GeneralSecurityException e) {
      System.err.println(e);
      System.exit(1);
    } catch (Exception e) {
      throw new IllegalStateException("The example failed", e);
    }
  }
}
