package io.dueloop.simulations;

import static io.dueloop.sim.Fault.Kind.POWER_LOSS;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import javax.sql.DataSource;

/**
 * H2's TCP server keeps a table in a file, while the power fails. A client inserts rows through
 * HikariCP, and every row that was acknowledged must be there in the end.
 */
public final class H2Scenario implements Simulation.Scenario {
  static final String LOST = "Acknowledged rows are lost";
  private static final int ROWS = 8;

  private final boolean syncs;

  public H2Scenario() {
    this(true);
  }

  /**
   * Without a sync, a commit acknowledges a row. A loss is then counted under {@link #LOST}, and
   * fails no run, since shrinking one takes minutes.
   */
  H2Scenario(boolean syncs) {
    this.syncs = syncs;
  }

  @Override
  public void setUp(Simulation sim) {
    sim.process("db", Server.class);
    SimHost writer = sim.process("writer", Client.class, String.valueOf(syncs));
    sim.client(
        "watcher",
        host -> {
          sim.awaitCalm();
          do {
            Thread.sleep(1_000);
          } while (writer.isUp());
          if (!syncs) {
            sim.sometimes(LOST, Files.exists(writer.disk().resolve(LOST)));
          }
        });
    sim.chaos(Duration.ofSeconds(2), POWER_LOSS);
    sim.limit(Duration.ofMinutes(10));
  }

  /** Opens the database with its table. H2 never forces the name of a new file, so this does. */
  static Connection open() throws SQLException, IOException {
    Connection connection =
        DriverManager.getConnection("jdbc:h2:/rows;WRITE_DELAY=0;DB_CLOSE_DELAY=-1", "sa", "");
    try (Statement statement = connection.createStatement();
        FileChannel folder = FileChannel.open(Path.of("/"))) {
      statement.execute("create table if not exists item(id bigint primary key)");
      statement.execute("checkpoint sync");
      folder.force(true);
    }
    return connection;
  }

  static void insert(Connection connection, long id, boolean syncs) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("merge into item values(" + id + ")");
      if (syncs) {
        statement.execute("checkpoint sync");
      }
    }
  }

  static Set<Long> missing(Connection connection, Set<Long> acknowledged) throws SQLException {
    Set<Long> lost = new TreeSet<>(acknowledged);
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("select id from item")) {
      while (rows.next()) {
        lost.remove(rows.getLong(1));
      }
    }
    return lost;
  }

  public static final class Server {
    private Server() {}

    public static void main(String[] arguments) throws SQLException, IOException {
      org.h2.Driver.load();
      open().close();
      org.h2.tools.Server.createTcpServer("-tcpPort", "9092", "-tcpAllowOthers").start();
    }
  }

  public static final class Client {
    private interface Work {
      void with(Connection connection) throws SQLException;
    }

    private Client() {}

    public static void main(String[] arguments) throws InterruptedException, IOException {
      boolean syncs = Boolean.parseBoolean(arguments[0]);
      HikariConfig config = new HikariConfig();
      config.setDriverClassName("org.h2.Driver");
      config.setJdbcUrl("jdbc:h2:tcp://db:9092//rows;NETWORK_TIMEOUT=2000");
      config.setUsername("sa");
      config.setMaximumPoolSize(2);
      config.setConnectionTimeout(2_000);
      config.setInitializationFailTimeout(-1);
      try (HikariDataSource pool = new HikariDataSource(config)) {
        Set<Long> acknowledged = new TreeSet<>();
        long first = System.currentTimeMillis() * ROWS; // No earlier boot has used these.
        while (acknowledged.size() < ROWS) {
          long id = first + acknowledged.size();
          retry(pool, connection -> insert(connection, id, syncs));
          acknowledged.add(id);
          Thread.sleep(300);
        }
        Set<Long> lost = new TreeSet<>();
        retry(pool, connection -> lost.addAll(missing(connection, acknowledged)));
        if (!lost.isEmpty()) {
          if (syncs) {
            throw new AssertionError(LOST + ": " + lost);
          }
          Files.createFile(Path.of(LOST));
        }
      }
    }

    private static void retry(DataSource pool, Work work) throws InterruptedException {
      while (true) {
        try (Connection connection = pool.getConnection()) {
          work.with(connection);
          return;
        } catch (SQLException failed) {
          System.out.println("SQL error " + failed.getErrorCode());
          Thread.sleep(500);
        }
      }
    }
  }
}
