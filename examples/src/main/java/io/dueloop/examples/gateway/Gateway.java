package io.dueloop.examples.gateway;

import static java.time.Duration.ofSeconds;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.SQLExceptionOverride;
import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.examples.CommandLine;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Response;
import io.dueloop.http.Router;
import io.dueloop.micrometer.LoopMetrics;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Locale;
import javax.sql.DataSource;

/**
 * A webhook gateway. This file puts it together: the loops of a group serve the {@link Api} and the
 * {@link Feed}, and the main loop makes the {@link Deliveries}.
 *
 * <p>Besides the API, it serves {@code GET /feed}, a WebSocket that sends the event after each
 * attempt, and {@code GET /metrics}, the gateway's and the loops' meters for Prometheus.
 */
final class Gateway {
  static final HttpOptions OPTIONS =
      HttpOptions.defaults().withBodyLimit(1 << 20).withMessageLimit(1 << 10).withMaxRedirects(0);

  public static void main(String[] args) {
    String usage = "gateway [HOST:]PORT [JDBC_URL]";
    CommandLine.require(args.length == 1 || args.length == 2, usage);
    InetSocketAddress address = CommandLine.address(args[0], usage);
    String jdbcUrl = args.length == 2 ? args[1] : "jdbc:h2:./gateway";
    CommandLine.require(jdbcUrl.startsWith("jdbc:h2:"), usage + ", such as jdbc:h2:./events");
    CommandLine.explainFailure(() -> run(address, jdbcUrl));
  }

  /** Blocks until Ctrl-C or SIGTERM. */
  private static void run(InetSocketAddress address, String jdbcUrl) throws Exception {
    try (HikariDataSource database = new HikariDataSource();
        LoopGroup group = LoopGroup.start()) {
      configure(database, jdbcUrl);
      Api.warmUp();
      EventLoop.Builder loop = EventLoop.builder().shutdownGrace(ofSeconds(25));
      Async.run(loop, () -> serve(group, address, database));
    }
  }

  /** The defaults would not get over the loss of a connection to an H2 server. */
  private static void configure(HikariDataSource database, String jdbcUrl) {
    database.setJdbcUrl(jdbcUrl);
    // A call would wait for ever for the answer of a server that has lost power.
    if (!jdbcUrl.toUpperCase(Locale.ROOT).contains(";NETWORK_TIMEOUT=")) {
      database.addDataSourceProperty("NETWORK_TIMEOUT", "10000");
    }
    // HikariCP does not know H2's codes for a broken connection, and tests none that is in steady
    // use.
    database.setExceptionOverride(
        new SQLExceptionOverride() {
          @java.lang.Override
          public Override adjudicate(SQLException e) {
            return e instanceof SQLNonTransientConnectionException
                ? Override.MUST_EVICT
                : Override.CONTINUE_EVICT;
          }
        });
  }

  /** Suspends until cancelled. Then requests get 10 s to end, and after them the deliveries. */
  static void serve(LoopGroup group, SocketAddress at, DataSource data) throws Exception {
    PrometheusMeterRegistry meters = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new LoopMetrics(group).bindTo(meters);
    new LoopMetrics(EventLoop.current()).bindTo(meters);
    EventStore store = new EventStore(data);
    Feed feed = new Feed(meters);
    try (AsyncHttpClient client = AsyncHttpClient.create(OPTIONS)) {
      Deliveries deliveries = new Deliveries(store, client, feed, meters);
      Router routes = routes(new Api(store, deliveries), feed, meters);
      Server server = CommandLine.announce(Http.listen(group, at, OPTIONS, routes));
      TaskGroup.run(
          tasks -> {
            tasks.spawn("deliveries", deliveries::run);
            server.serveForever(ofSeconds(10));
          });
    }
  }

  private static Router routes(Api api, Feed feed, PrometheusMeterRegistry meters) {
    return new Router()
        .post("/events", api::submit)
        .get("/events/{id}", api::show)
        .get("/feed", request -> Response.webSocket(feed::serve))
        .get("/metrics", request -> Response.text(meters.scrape()));
  }
}
