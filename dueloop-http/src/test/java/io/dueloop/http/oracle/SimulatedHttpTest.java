package io.dueloop.http.oracle;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopStats;
import io.dueloop.http.AsyncHttpClient;
import io.dueloop.http.Handler;
import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Request;
import io.dueloop.http.oracle.SimulatedVisitor.Visit;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Tls;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.Certificates;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Our client and our server under every kind of fault, with three tasks that compete for a pool of
 * two and are cancelled at random. While faults last a visit may fail, but never gets a wrong
 * answer. Afterwards all works again, and neither side holds anything.
 */
class SimulatedHttpTest {
  private static final List<Visit> VISITS = List.of(Visit.values());
  private static final int POOL = 2;

  /** Making the certificates blocks, which a simulated host must not do. */
  @BeforeAll
  static void makeTheCertificates() throws Exception {
    assertThat(Certificates.SERVER_KEYS.size()).isOne();
  }

  @Test
  void noFaultGivesACutBodyAWrongAnswerASecondPostOrALeak() {
    assertThat(Simulation.explore(5, sim -> new Run(sim, new ArrayList<>()).declare()).runs())
        .isPositive();
  }

  @Test
  @Tag("slow")
  void aLongerSearchSeesEachVisitSucceedAndFail() {
    List<String> log = new ArrayList<>();
    Simulation.explore(400, sim -> new Run(sim, log).declare());
    Map<String, Long> counts =
        log.stream().collect(groupingBy(line -> line.substring(0, line.indexOf('@')), counting()));
    for (String scheme : List.of("http ", "https ")) {
      for (Visit visit : Visit.values()) {
        String start = scheme + visit;
        assertThat(counts).containsKeys(start + " failed", start + " was cancelled");
        assertThat(counts.containsKey(start + " worked")).isEqualTo(!visit.mustFail());
      }
    }
  }

  /** A search also compares all the events of its first five seeds with a second run. */
  @Test
  @Tag("slow")
  void everyVisitOfASeedEndsAlikeAtTheSameNanosecond() {
    List<String> first = new ArrayList<>();
    List<String> second = new ArrayList<>();
    Simulation.explore(100, sim -> new Run(sim, first).declare());
    Simulation.explore(100, sim -> new Run(sim, second).declare());
    assertThat(second).isNotEmpty().isEqualTo(first);
  }

  private static final class Run {
    private final Simulation sim;
    private final List<String> log;
    private final List<EventLoop> boots = new ArrayList<>();
    private final SimulatedSite site = new SimulatedSite();
    private int lastId;

    Run(Simulation sim, List<String> log) {
      this.sim = sim;
      this.log = log;
    }

    void declare() {
      sim.host("site", this::serve);
      sim.client("app", this::visit);
      sim.chaos(ofSeconds(1));
    }

    private void serve(SimHost host) throws Exception {
      boots.add(EventLoop.current());
      Handler routes = site.routes(host);
      Http.listen(new InetSocketAddress(80), routes);
      Http.listen(new InetSocketAddress(443), with(Tls.server(Certificates.server())), routes);
    }

    private static HttpOptions with(Tls tls) {
      return HttpOptions.defaults().withNet(NetOptions.defaults().withTls(tls));
    }

    private void visit(SimHost host) throws Exception {
      Random random = host.random();
      lastId = random.nextInt(1 << 30);
      boolean secure = random.nextInt(4) == 0;
      HttpOptions options =
          secure
              ? with(Tls.client(Certificates.client()).withPeerName("localhost"))
              : HttpOptions.defaults();
      try (AsyncHttpClient client =
          AsyncHttpClient.create(options.withMaxConnectionsPerOrigin(POOL))) {
        SimulatedVisitor visitor =
            new SimulatedVisitor(client, secure ? "https://site" : "http://site", random);
        Task<?> calm = Async.spawn(sim::awaitCalm);
        TaskGroup.run(
            group -> {
              for (int i = 0; i <= POOL; i++) {
                group.spawn(() -> visitThroughFaults(visitor, calm));
              }
            });
        calm.await();
        Async.sleep(ofSeconds(30));
        assertThePoolIsWhole(visitor);
        Visit last = VISITS.get(random.nextInt(VISITS.indexOf(Visit.CUT_GZIP)));
        visitor.visit(last, ++lastId);
        Async.sleep(ofMinutes(20));
        assertHolds(EventLoop.current(), 1, 0);
        assertHolds(boots.get(boots.size() - 1), 0, 2);
      }
    }

    private void visitThroughFaults(SimulatedVisitor visitor, Task<?> calm) {
      Random random = visitor.random();
      for (int left = 12; left > 0 && !calm.isDone(); left--) {
        Visit visit = VISITS.get(random.nextInt(VISITS.size()));
        int id = ++lastId;
        long limit = 1L + random.nextInt(List.of(10, 150, 2_000, 200_000).get(random.nextInt(4)));
        String end = "worked";
        try {
          Async.timeout(ofMillis(limit), () -> visitor.visit(visit, id));
        } catch (IOException e) {
          end = "failed";
        } catch (TimeoutException e) {
          end = "was cancelled";
        }
        log.add(visitor.origin().replace("://site", " ") + visit + " " + end + "@" + sim.now());
        Async.sleep(ofMillis(random.nextBoolean() ? 0 : random.nextInt(200)));
      }
    }

    /** Each request takes a second, so with a place lost they would take two. */
    private static void assertThePoolIsWhole(SimulatedVisitor visitor) {
      Request slow = Request.get(visitor.origin() + "/second");
      long start = EventLoop.current().time();
      TaskGroup.run(
          group -> {
            for (int i = 0; i < POOL; i++) {
              group.spawn(() -> assertThat(visitor.client().handle(slow).status()).isEqualTo(204));
            }
          });
      assertThat(EventLoop.current().time() - start).isLessThan(ofMillis(1_900).toNanos());
    }

    private static void assertHolds(EventLoop loop, int tasks, int channels) {
      LoopStats stats = loop.stats();
      assertThat(List.of(stats.tasks(), stats.channels()))
          .as("the tasks and channels of %s", loop)
          .map(Number::intValue)
          .containsExactly(tasks, channels);
    }
  }
}
