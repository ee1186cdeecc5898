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

  /** Runs the work in this task, which keeps the connection across its awaits. */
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
