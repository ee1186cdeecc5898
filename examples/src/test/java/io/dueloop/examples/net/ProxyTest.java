package io.dueloop.examples.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.examples.Failing;
import io.dueloop.net.Connection;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.sim.Simulation;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class ProxyTest {
  private static final SocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

  private final AsyncQueue<LoopFailure> reports = new AsyncQueue<>();

  private final AsyncQueue<String> log = new AsyncQueue<>();

  private void run(Action<Exception> test) throws Exception {
    Async.run(
        EventLoop.builder().exceptionHandler(reports::offer),
        () -> {
          test.run();
          assertThat(reports.poll()).isNull();
        });
  }

  private static SocketAddress backend(ConnectionHandler handler) throws IOException {
    return Net.listen(ANY_PORT, handler).address();
  }

  private static SocketAddress echo() throws IOException {
    return backend(connection -> connection.transferTo(connection));
  }

  private static Connection greet(Server proxy) throws IOException {
    Connection client = Net.connect(proxy.address());
    client.write("hello\n");
    return client;
  }

  @Test
  void aReplyFollowsAHalfCloseAndTheLosersConnectionIsClosed() throws Exception {
    run(
        () -> {
          AsyncQueue<Long> sizes = new AsyncQueue<>();
          ConnectionHandler counting =
              connection -> {
                long size = 0;
                try {
                  for (String line; (line = connection.readLine()) != null; ) {
                    size += line.length();
                  }
                } finally {
                  sizes.offer(size);
                }
                connection.write(size + "\n");
              };
          Server proxy =
              Proxy.start(ANY_PORT, List.of(backend(counting), backend(counting)), 9, log::offer);
          Connection client = Net.connect(proxy.address());
          client.write("0123456789\n".repeat(100_000));
          client.shutdownOutput();
          assertThat(client.readLine()).isEqualTo("1000000");
          assertThat(client.readLine()).isNull();
          assertThat(List.of(sizes.take(), sizes.take())).containsOnly(0L, 1_000_000L);
        });
  }

  @Test
  void aBackendThatIsDownIsPassedOverAndWithNoneUpTheClientIsReset() throws Exception {
    run(
        () -> {
          Server down = Net.listen(ANY_PORT, connection -> {});
          Server proxy = Proxy.start(ANY_PORT, List.of(down.address(), echo()), 9, log::offer);
          Server hopeless = Proxy.start(ANY_PORT, List.of(down.address()), 9, log::offer);
          down.shutdown(Duration.ZERO);
          assertThat(greet(proxy).readLine()).isEqualTo("hello");
          assertThatThrownBy(() -> Net.connect(hopeless.address()).readLine())
              .isInstanceOf(IOException.class);
          assertThat(log.take()).contains("refused");
        });
  }

  @Test
  void aBackendsResetReachesTheClientAsAReset() throws Exception {
    run(
        () -> {
          SocketAddress resetting =
              backend(
                  connection -> {
                    connection.readLine();
                    connection.abort();
                  });
          Connection client = greet(Proxy.start(ANY_PORT, List.of(resetting), 9, log::offer));
          assertThatThrownBy(client::readLine).isInstanceOf(IOException.class);
        });
  }

  @Test
  void aClientOverTheLimitWaitsForAnotherToLeave() {
    // In a simulation, the time-out ends only once nothing else can happen.
    Simulation.explore(
        1,
        sim ->
            sim.client(
                "app",
                host -> {
                  Server proxy = Proxy.start(ANY_PORT, List.of(echo()), 1, log::offer);
                  Connection first = greet(proxy);
                  assertThat(first.readLine()).isEqualTo("hello");
                  Connection second = greet(proxy);
                  assertThatThrownBy(() -> Async.timeout(Duration.ofMillis(200), second::readLine))
                      .isInstanceOf(TimeoutException.class);
                  first.close();
                  assertThat(second.readLine()).isEqualTo("hello");
                }));
  }

  @Test
  void aDrainingProxyServesItsClientUntilThatLeaves() throws Exception {
    run(
        () -> {
          Server proxy = Proxy.start(ANY_PORT, List.of(echo()), 9, log::offer);
          Connection client = greet(proxy);
          assertThat(client.readLine()).isEqualTo("hello");
          Task<?> draining = Async.spawn(() -> proxy.shutdown(Duration.ofHours(1)));
          proxy.stopping().await();
          client.write("still here\n");
          assertThat(client.readLine()).isEqualTo("still here");
          client.close();
          draining.await();
        });
  }

  @Test
  void aBadBackendGetsTheUsage() throws Exception {
    assertThat(Failing.output(2, Proxy.class, "0", "70000")).contains("Usage: bin/example proxy");
  }
}
