package io.dueloop.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.LoopService;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.Banner;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** A real {@link SpringApplication}, with H2 behind HikariCP. */
class SpringRecipeTest {
  /** Remembers what the database held when Spring closed it. */
  static final class Source extends HikariDataSource {
    volatile Consumer<List<String>> onClose = events -> {};

    Source() throws SQLException {
      setJdbcUrl("jdbc:h2:mem:spring;DB_CLOSE_ON_EXIT=FALSE");
      try (Connection connection = getConnection();
          Statement statement = connection.createStatement()) {
        statement.execute("drop all objects");
        statement.execute("create table events (id int auto_increment, name varchar)");
      }
    }

    List<String> events() {
      List<String> events = new ArrayList<>();
      try (Connection connection = getConnection();
          Statement statement = connection.createStatement();
          ResultSet rows = statement.executeQuery("select name from events order by id")) {
        while (rows.next()) {
          events.add(rows.getString(1));
        }
      } catch (SQLException failure) {
        throw new IllegalStateException(failure);
      }
      return events;
    }

    void awaitFirstEvent() throws InterruptedException {
      while (events().isEmpty()) {
        Thread.sleep(5);
      }
    }

    @Override
    public void close() {
      onClose.accept(events());
      super.close();
    }
  }

  static final class Application {
    @Bean
    Source source() throws SQLException {
      return new Source();
    }

    @Bean
    Database database(DataSource source) {
      return new Database(source, 2);
    }

    static SpringApplication create() {
      // The worker comes first, so that only its dependencies can explain the order of closing.
      SpringApplication application =
          new SpringApplication(WorkerConfiguration.class, Application.class);
      application.setBannerMode(Banner.Mode.OFF);
      return application;
    }

    public static void main(String[] arguments) throws InterruptedException {
      Source source = create().run().getBean(Source.class);
      source.onClose = events -> System.out.println("closed after " + events);
      source.awaitFirstEvent();
      System.out.println("up");
    }
  }

  @ParameterizedTest
  @MethodSource("io.dueloop.testing.LoopFixture#kinds")
  void theTasksHaveEndedBeforeTheDataSourceCloses(TaskThreads kind) throws Exception {
    BeanPostProcessor chooseKind =
        new BeanPostProcessor() {
          @Override
          public Object postProcessAfterInitialization(Object bean, String name) {
            return bean instanceof EventLoop.Builder builder ? builder.taskThreads(kind) : bean;
          }
        };
    SpringApplication application = Application.create();
    application.setRegisterShutdownHook(false);
    application.addInitializers(
        context -> context.getBeanFactory().addBeanPostProcessor(chooseKind));
    List<String> atClose = new ArrayList<>();
    try (ConfigurableApplicationContext context = application.run()) {
      EventLoop loop = context.getBean(LoopService.class).loop();
      assertThat(loop.taskThreads()).isEqualTo(kind);
      Source source = context.getBean(Source.class);
      source.onClose =
          events -> {
            atClose.addAll(events);
            atClose.add(loop.isClosed() ? "loop closed" : "loop open");
          };
      source.awaitFirstEvent();
    }
    assertThat(atClose).containsExactly("started", "stopped", "loop closed");
  }

  @Test
  @Tag("slow")
  void sigtermKeepsThatOrder() throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Application.class.getName())
            .redirectErrorStream(true)
            .start();
    CompletableFuture.delayedExecutor(100, TimeUnit.SECONDS).execute(child::destroyForcibly);
    try (BufferedReader output = child.inputReader()) {
      assertThat(output.readLine()).isEqualTo("up");
      child.toHandle().destroy(); // Process.destroy would close the pipe too.
      assertThat(output.lines()).containsExactly("closed after [started, stopped]");
      assertThat(child.waitFor()).isEqualTo(143);
    } finally {
      child.destroyForcibly();
    }
  }
}
