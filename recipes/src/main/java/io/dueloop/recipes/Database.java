package io.dueloop.recipes;

import io.dueloop.task.Async;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.sql.DataSource;

/** JDBC for tasks, with no more waiting threads than the data source has connections. */
final class Database implements AutoCloseable {
  interface Work<T, E extends Exception> {
    T with(Connection connection) throws E;
  }

  private final DataSource source;
  private final ExecutorService threads;

  Database(DataSource source, int connections) {
    this.source = source;
    this.threads = Executors.newFixedThreadPool(connections);
  }

  /** Runs the work on one of the threads, and suspends until it ends. */
  <T> T call(Work<T, SQLException> work) throws SQLException {
    return Async.toThread(
        threads,
        () -> {
          try (Connection connection = source.getConnection()) {
            return work.with(connection);
          }
        });
  }

  /**
   * Runs the work in this task, which keeps the connection across its awaits.
   *
   * <p>The opening is uncancellable, so that no driver is interrupted half-way. The cancellation
   * then arrives at the next await, inside the {@code try}. A time-out cannot cut the opening
   * short, so set the data source's own, such as HikariCP's {@code connectionTimeout}.
   *
   * <p>The work runs in the task, so each JDBC call in it needs a {@code toThread}. Make those
   * uncancellable too, or the connection could be closed while one of them is still running. Do not
   * run them on the pool {@code threads}: all its threads may be waiting for the connection that
   * you hold.
   */
  <T> T hold(Work<T, Exception> work) throws Exception {
    Connection connection =
        Async.uncancellable(() -> Async.toThread(threads, () -> source.getConnection()));
    try {
      return work.with(connection);
    } finally {
      Async.uncancellable(() -> Async.toThread(connection::close));
    }
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
