package io.dueloop.recipes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;
import io.dueloop.testing.OnEachKind;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** H2 behind HikariCP. */
@OnEachKind
class JdbcRecipeTest {
  private static final int CONNECTIONS = 2;

  private final TaskThreads kind;
  private final GatedSource source = new GatedSource();
  private final Database database = new Database(source, CONNECTIONS);

  JdbcRecipeTest(TaskThreads kind) {
    this.kind = kind;
    source.setJdbcUrl("jdbc:h2:mem:");
    source.setMaximumPoolSize(CONNECTIONS);
  }

  /** Can hold a connection back, deaf to interrupts as a driver in a socket's read is. */
  private static final class GatedSource extends HikariDataSource {
    final Semaphore opened = new Semaphore(0);
    final Semaphore gate = new Semaphore(1000);

    @Override
    public Connection getConnection() throws SQLException {
      Connection connection = super.getConnection();
      opened.release();
      gate.acquireUninterruptibly();
      return connection;
    }

    int inUse() {
      return getHikariPoolMXBean().getActiveConnections();
    }
  }

  @AfterEach
  void close() {
    database.close();
    source.close();
  }

  private void run(Action<Exception> main) throws Exception {
    Loops.run(EventLoop.builder().taskThreads(kind), main);
  }

  private static int square(Connection connection, int number) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("select " + number + " * " + number)) {
      row.next();
      return row.getInt(1);
    }
  }

  @Test
  void manyTasksShareAFewThreadsWhileTheLoopRuns() throws Exception {
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    source.gate.drainPermits();
    run(
        () -> {
          List<Task<Integer>> queries = new ArrayList<>();
          for (int i = 0; i < 50; i++) {
            int number = i;
            Database.Work<Integer, SQLException> query =
                connection -> {
                  threads.add(Thread.currentThread());
                  return square(connection, number);
                };
            queries.add(Async.spawn(() -> database.call(query)));
          }
          Async.toThread(() -> source.opened.acquire(CONNECTIONS));
          source.gate.release(50);
          assertThat(Async.gather(queries))
              .isEqualTo(IntStream.range(0, 50).mapToObj(i -> i * i).toList());
        });
    assertThat(threads).hasSize(CONNECTIONS);
    assertThat(source.inUse()).isZero();
  }

  @Test
  void theDriversExceptionReachesTheTask() {
    assertThatThrownBy(() -> run(() -> database.call(it -> it.prepareStatement("nonsense"))))
        .isInstanceOf(SQLException.class);
    assertThat(source.inUse()).isZero();
  }

  @Test
  void moreHoldersThanConnectionsAllGetTheirTurn() throws Exception {
    run(
        () -> {
          Database.Work<Integer, Exception> work =
              connection -> Async.uncancellable(() -> Async.toThread(() -> square(connection, 3)));
          List<Task<Integer>> holders =
              Stream.generate(() -> Async.spawn(() -> database.hold(work))).limit(10).toList();
          assertThat(Async.gather(holders)).hasSize(10).containsOnly(9);
        });
    assertThat(source.inUse()).isZero();
  }

  @Test
  void aTaskCancelledWhileItOpensGivesTheConnectionBack() throws Exception {
    cancelWhileOpening(
        () ->
            database.hold(
                connection -> {
                  Async.sleep(Duration.ofHours(1));
                  return "late";
                }));
    assertThat(source.inUse()).isZero();
  }

  @Test
  void withoutUncancellableThatConnectionIsClosedToo() throws Exception {
    cancelWhileOpening(
        () -> {
          try (Connection connection = Async.toThread(() -> source.getConnection())) {
            Async.sleep(Duration.ofHours(1));
          }
        });
    for (int tries = 0; source.inUse() > 0 && tries < 6_000; tries++) {
      Thread.sleep(5); // The call's thread closes it, and nobody waits for that.
    }
    assertThat(source.inUse()).isZero();
  }

  private void cancelWhileOpening(Action<Exception> opener) throws Exception {
    source.gate.drainPermits();
    run(
        () -> {
          Task<?> task = Async.spawn(opener);
          Async.toThread(() -> source.opened.acquire());
          task.cancel();
          source.gate.release();
          Awaitable.allSettled(List.of(task)).await();
          assertThat(task.isCancelled()).isTrue();
        });
  }
}
