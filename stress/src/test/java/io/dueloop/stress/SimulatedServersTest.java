package io.dueloop.stress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopStats;
import io.dueloop.examples.cache.CacheServer;
import io.dueloop.examples.net.Proxy;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Tls;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.SimTest;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/**
 * Our own servers under every kind of fault. While faults last, a client may get no answer, but
 * never a wrong one. Afterwards each server works, and holds nothing of the clients that have gone.
 */
class SimulatedServersTest {
  private static final int PORT = 7000;
  private static final InetSocketAddress ANYWHERE = new InetSocketAddress(PORT);
  private static final Duration CHAOS = ofSeconds(3);
  private static final Duration IDLE = ofSeconds(20);
  private static SelfSigned identity;

  @BeforeAll
  static void makeACertificate() throws Exception {
    identity = new SelfSigned();
  }

  @Nested
  class WithFiveSeeds {
    @SimTest(seeds = 5)
    void cacheServer(Simulation sim) {
      theCacheServerCountsEachIncrementOnceAndHandsOutEachItemOnce(sim);
    }

    @SimTest(seeds = 5)
    void proxy(Simulation sim) {
      theProxyPassesOnEveryByteInOrderOrFails(sim);
    }

    @SimTest(seeds = 5)
    void tlsEcho(Simulation sim) throws Exception {
      aTlsEchoGivesBackEveryByteInOrderOrFails(sim);
    }
  }

  @SimTest(seeds = 40)
  @Tag("slow")
  void theCacheServerCountsEachIncrementOnceAndHandsOutEachItemOnce(Simulation sim) {
    List<EventLoop> boots = new ArrayList<>();
    sim.host(
        "cache",
        host -> {
          boots.add(EventLoop.current());
          var unused = new CacheServer(ANYWHERE);
        });
    sim.chaos(CHAOS);
    Set<String> popped = new HashSet<>();
    for (String name : List.of("one", "two")) {
      sim.client(
          name,
          host -> {
            int[] sent = {0};
            int[] answered = {0};
            visitThroughChaos(
                sim,
                host,
                () -> {
                  try (Connection cache = Net.connect("cache", PORT)) {
                    String item = name + "-" + ++sent[0];
                    cache.write(
                        "INCR " + name + "\r\nRPUSH list " + item + "\r\nBLPOP list 0.2\r\n");
                    int count = Integer.parseInt(reply(cache).substring(1));
                    answered[0]++;
                    assertThat(count).isBetween(boots.size() == 1 ? answered[0] : 1, sent[0]);
                    assertThat(reply(cache)).startsWith(":");
                    if (reply(cache).equals("*2")) {
                      assertThat(List.of(reply(cache), reply(cache))).containsExactly("$4", "list");
                      int length = Integer.parseInt(reply(cache).substring(1));
                      assertThat(reply(cache)).hasSize(length).matches(popped::add, "popped once");
                    }
                  }
                });
            assertOnlyListens(boots, ofMinutes(6));
          });
    }
  }

  /** A line that is cut short is an exception, not an answer. */
  private static String reply(Connection cache) throws IOException {
    byte[] line = cache.readUntil(new byte[] {'\n'});
    if (line == null) {
      throw new EOFException();
    }
    return new String(line, UTF_8).strip();
  }

  @SimTest(seeds = 40)
  @Tag("slow")
  void theProxyPassesOnEveryByteInOrderOrFails(Simulation sim) {
    NetOptions impatient = NetOptions.defaults().withIdleTimeout(IDLE);
    List<InetSocketAddress> backends =
        Stream.of("a", "b")
            .map(
                name ->
                    sim.host(
                            name,
                            host -> Net.listen(ANYWHERE, impatient, peer -> peer.transferTo(peer)))
                        .address(PORT))
            .toList();
    List<EventLoop> boots = new ArrayList<>();
    sim.host(
        "proxy",
        host -> {
          boots.add(EventLoop.current());
          Proxy.start(ANYWHERE, backends, 50, host::note);
        });
    sim.chaos(CHAOS);
    sim.client(
        "app",
        host -> {
          visitThroughChaos(
              sim, host, () -> assertEchoes(Net.connect("proxy", PORT), host, 150_000));
          assertOnlyListens(boots, ofMinutes(20));
        });
  }

  @SimTest(seeds = 15)
  @Tag("slow")
  void aTlsEchoGivesBackEveryByteInOrderOrFails(Simulation sim) throws Exception {
    List<EventLoop> boots = new ArrayList<>();
    sim.host(
        "echo",
        host -> {
          boots.add(EventLoop.current());
          NetOptions options =
              NetOptions.defaults()
                  .withTls(Tls.server(identity.newContext()))
                  .withIdleTimeout(IDLE);
          Net.listen(ANYWHERE, options, peer -> peer.transferTo(peer));
        });
    sim.chaos(ofSeconds(1));
    SSLContext context = identity.newContext();
    sim.client(
        "app",
        host -> {
          visitThroughChaos(
              sim, host, () -> assertEchoes(Net.connectTls("echo", PORT, context), host, 150_000));
          assertOnlyListens(boots, ofMinutes(20));
        });
  }

  /** Throws {@link EOFException} if only a part comes back. */
  private static void assertEchoes(Connection connection, SimHost host, int mostBytes)
      throws IOException {
    try (connection) {
      byte[] sent =
          new byte[1 + host.random().nextInt(host.random().nextInt(4) == 0 ? mostBytes : 100)];
      host.random().nextBytes(sent);
      Task<Boolean> writer = Async.spawn(() -> tryToSend(connection, sent));
      try {
        ByteBuffer got = ByteBuffer.allocate(sent.length + 1);
        for (int from = 0; connection.read(got) >= 0; from = got.position()) {
          assertThat(Arrays.mismatch(got.array(), from, got.position(), sent, from, got.position()))
              .isEqualTo(-1);
        }
        if (got.position() < sent.length) {
          throw new EOFException();
        }
      } finally {
        writer.cancel();
      }
    }
  }

  private static boolean tryToSend(Connection connection, byte[] bytes) {
    try {
      connection.write(bytes);
      connection.shutdownOutput();
      return true;
    } catch (IOException broken) {
      return false; // The reader finds that out too.
    }
  }

  /**
   * Visits may fail or be given up while faults last. The last one comes after them, and must work.
   */
  private static void visitThroughChaos(Simulation sim, SimHost host, Action<IOException> visit)
      throws Exception {
    Task<?> calm = Async.spawn(sim::awaitCalm);
    boolean anyFailed = false;
    while (!calm.isDone()) {
      try {
        Async.timeout(
            ofMillis(1 + host.random().nextInt(host.random().nextBoolean() ? 20 : 2_000)), visit);
      } catch (IOException | TimeoutException noAnswer) {
        anyFailed = true;
      }
      Async.sleep(ofMillis(host.random().nextInt(300)));
    }
    sim.sometimes("a visit fails", anyFailed);
    Async.sleep(ofMinutes(1));
    Async.timeout(ofSeconds(5), visit);
  }

  private static void assertOnlyListens(List<EventLoop> boots, Duration afterItsLimits) {
    Async.sleep(afterItsLimits);
    LoopStats stats = boots.get(boots.size() - 1).stats();
    assertThat(List.of(stats.tasks(), stats.channels()))
        .as("%s", stats)
        .map(Number::intValue)
        .containsExactly(0, 1);
  }
}
