package io.dueloop.examples.gateway;

import static java.time.Duration.ofSeconds;

import com.zaxxer.hikari.HikariDataSource;
import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.examples.CommandLine;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Handler;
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
import java.io.IOException;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;

/**
 * A webhook gateway. This file puts it together: the loops of a group serve the {@link Api} and the
 * {@link Feed}, and the main loop makes the {@link Deliveries}.
 */
final class Gateway {
  static final HttpOptions OPTIONS =
      HttpOptions.defaults().withBodyLimit(1 << 20).withMessageLimit(1 << 10).withMaxRedirects(0);

  /** Says where the routes are served. A simulated host has one loop, and no group. */
  interface Listener {
    Server listen(Handler routes) throws IOException;
  }

  private final PrometheusMeterRegistry meters =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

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
      database.setJdbcUrl(jdbcUrl);
      Api.warmUp();
      Gateway gateway = new Gateway();
      group.loops().forEach(loop -> new LoopMetrics(loop).bindTo(gateway.meters));
      Listener listener =
          routes -> CommandLine.announce(Http.listen(group, address, OPTIONS, routes));
      Async.run(
          EventLoop.builder().shutdownGrace(ofSeconds(25)),
          () -> gateway.serve(database, listener));
    }
  }

  /** Suspends until cancelled. Then requests get 10 s to end, and after them the deliveries. */
  void serve(DataSource database, Listener listener) throws IOException, SQLException {
    new LoopMetrics(EventLoop.current()).bindTo(meters);
    EventStore store = new EventStore(database);
    Feed feed = new Feed(meters);
    try (AsyncHttpClient client = AsyncHttpClient.create(OPTIONS)) {
      Deliveries deliveries =
          new Deliveries(store, client, event -> feed.publish(Api.json(event)), meters);
      Api api = new Api(store, deliveries);
      Router routes =
          new Router()
              .post("/events", api::submit)
              .get("/events/{id}", api::show)
              .get("/feed", request -> Response.webSocket(feed::serve))
              .get("/metrics", request -> Response.text(meters.scrape()));
      List<Event> unfinished = store.pending();
      Server server = listener.listen(routes);
      TaskGroup.run(
          tasks -> {
            tasks.spawn("deliveries", deliveries::run);
            tasks.spawn("recovery", () -> unfinished.forEach(deliveries::add));
            server.serveForever(ofSeconds(10));
          });
    }
  }
}
