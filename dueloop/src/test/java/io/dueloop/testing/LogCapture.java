package io.dueloop.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Collects what Dueloop logs for one test while it is open. The logger is shared by the whole JVM,
 * and threads that earlier tests have left may still write to it.
 */
public final class LogCapture extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("io.dueloop");
  public final List<String> messages = new CopyOnWriteArrayList<>();

  private final Thread opener = Thread.currentThread();
  private final Predicate<String> fromOtherThreads;

  /** Keeps what the calling thread logs. */
  public LogCapture() {
    this(message -> false);
  }

  /** Also keeps what other threads log about {@code subject}. */
  public LogCapture(String subject) {
    this(message -> message.contains(subject));
  }

  private LogCapture(Predicate<String> fromOtherThreads) {
    this.fromOtherThreads = fromOtherThreads;
    logger.setUseParentHandlers(false);
    logger.addHandler(this);
  }

  @Override
  public void publish(LogRecord entry) {
    if (Thread.currentThread().equals(opener) || fromOtherThreads.test(entry.getMessage())) {
      messages.add(entry.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(true);
  }
}
