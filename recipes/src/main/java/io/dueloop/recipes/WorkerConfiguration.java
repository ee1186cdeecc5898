package io.dueloop.recipes;

import io.dueloop.EventLoop;
import io.dueloop.task.Async;
import io.dueloop.task.LoopService;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A loop that Spring starts and stops. Its task notes both events in the database. */
@Configuration(proxyBeanMethods = false)
class WorkerConfiguration {
  @Bean
  EventLoop.Builder loopBuilder() {
    return EventLoop.builder().shutdownGrace(Duration.ofSeconds(10));
  }

  @Bean
  LoopService worker(EventLoop.Builder loop, Database database) {
    return LoopService.start(
        loop,
        () -> {
          try {
            note(database, "started");
            Async.sleep(Duration.ofDays(365)); // Your service goes here.
          } finally {
            Async.uncancellable(() -> note(database, "stopped"));
          }
        });
  }

  private static void note(Database database, String event) throws SQLException {
    database.call(
        connection -> {
          try (PreparedStatement insert =
              connection.prepareStatement("insert into events (name) values (?)")) {
            insert.setString(1, event);
            return insert.executeUpdate();
          }
        });
  }
}
