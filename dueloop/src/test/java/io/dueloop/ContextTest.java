package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Protocol;
import io.dueloop.net.Resolver;
import io.dueloop.net.Server;
import io.dueloop.net.Transport;
import io.dueloop.net.Transports;
import io.dueloop.net.UdpSocket;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.TaskDump;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A context that is a plain thread local, on each path to the loop and from it. */
@OnEachKind
class ContextTest extends LoopFixture {
  private static final ThreadLocal<String> CONTEXT = new ThreadLocal<>();
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
  private static final NetOptions PLAIN = NetOptions.defaults();

  private final EventLoop carrying = build(EventLoop.builder().propagate(Restoring::new));

  ContextTest(TaskThreads threads) {
    super(threads);
  }

  /**
   * Like Micrometer's snapshots, it leaves the thread's value alone if there was none to capture.
   */
  private static final class Restoring implements Runnable {
    private final String captured = CONTEXT.get();
    private final Runnable work;

    Restoring(Runnable work) {
      this.work = work;
    }

    @Override
    public void run() {
      String own = CONTEXT.get();
      CONTEXT.set(captured == null ? own : captured);
      try {
        work.run();
      } finally {
        CONTEXT.set(own);
      }
    }
  }

  @AfterEach
  void clear() {
    CONTEXT.remove();
  }

  private void see(String where) {
    log.add(where + "=" + CONTEXT.get());
  }

  /** Makes the call in a context of its own, with work that logs what it sees. */
  private void hand(String path, Consumer<Runnable> call) {
    CONTEXT.set(path);
    call.accept(() -> see(path));
    CONTEXT.remove();
  }

  private void run(Action<Exception> body) throws Exception {
    Async.run(carrying, () -> Async.timeout(ofSeconds(30), body));
  }

  private void until(int entries) {
    while (log.size() < entries) {
      Async.sleep(ofMillis(1));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyWayToScheduleCarriesTheCallersContext(boolean debug) throws Exception {
    carrying.setDebug(debug);
    Pipe pipe = Pipe.open();
    pipe.source().configureBlocking(false);
    pipe.sink().configureBlocking(false).close();
    Promise<String> promise = new Promise<>(carrying);
    ScheduledExecutorService view = carrying.asScheduledExecutor();
    Map<String, Consumer<Runnable>> paths = new LinkedHashMap<>();
    paths.put("soon", carrying::callSoon);
    paths.put("execute", carrying::execute);
    paths.put("threadsafe", carrying::callSoonThreadsafe);
    paths.put("later", work -> carrying.callLater(ofMillis(1), work));
    paths.put("at", work -> carrying.callAt(0, work));
    paths.put(
        "every", work -> carrying.callEvery(Duration.ZERO, ofHours(1), MissedTicks.SKIP, work));
    paths.put("wall", work -> carrying.callAtWallClock(Instant.EPOCH, work));
    paths.put(
        "reader",
        work ->
            carrying.addReader(
                pipe.source(),
                () -> {
                  work.run();
                  carrying.addReader(pipe.source(), () -> {}).cancel();
                }));
    paths.put("done", promise::onDone);
    paths.put(
        "spawn",
        work ->
            Async.spawn(
                carrying,
                () -> {
                  Async.sleep(ofMillis(1));
                  work.run();
                }));
    paths.put("submit", work -> Async.submit(carrying, work::run));
    paths.put("thread", work -> Async.spawn(carrying, () -> Async.toThread(work::run)));
    paths.put("view", view::execute);
    paths.put("view later", work -> view.schedule(work, 1, MILLISECONDS));
    paths.put("view beat", work -> view.scheduleAtFixedRate(work, 0, 3600, SECONDS));
    paths.forEach(this::hand);
    promise.complete("value");
    run(() -> until(paths.size()));
    pipe.source().close();
    assertThat(log)
        .containsExactlyInAnyOrderElementsOf(
            paths.keySet().stream().map(path -> path + "=" + path).toList());
    assertThat(CONTEXT.get()).isNull();
  }

  @Test
  void aRescheduledTimerKeepsItsFirstContext() {
    List<TimerHandle> timer = new ArrayList<>();
    hand("first", work -> timer.add(carrying.callLater(ofHours(1), work)));
    for (int run = 0; run < 2; run++) {
      hand("second", work -> timer.get(0).rescheduleAt(0));
      carrying.runUntilIdle();
    }
    assertThat(log).containsExactly("first=first", "first=first");
  }

  @Test
  void anAcceptedHandOffStillRunsInItsContextAsTheLoopCloses() {
    hand("execute", carrying::execute);
    hand("soon", carrying::callSoon);
    carrying.close();
    assertThat(log).containsExactly("execute=execute");
  }

  @Test
  void childrenThatShareAOneThreadPoolEachSeeTheirOwn() throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    try {
      run(
          () -> {
            CONTEXT.set("parent");
            TaskGroup.run(
                group ->
                    Stream.of("a", "b")
                        .forEach(
                            name ->
                                group.spawn(
                                    () -> {
                                      CONTEXT.set(name);
                                      Async.toThread(pool, () -> see(name));
                                    })));
            see("parent");
            CONTEXT.remove();
            Async.toThread(pool, () -> see("last"));
          });
    } finally {
      pool.shutdown();
    }
    assertThat(log).containsExactly("a=a", "b=b", "parent=parent", "last=null");
  }

  @ParameterizedTest
  @ValueSource(strings = "listener")
  @NullSource
  void aProtocolSeesTheListenersContextAfterATaskHasResumedIt(String listeners) throws Exception {
    AsyncQueue<Transport> paused = new AsyncQueue<>();
    Protocol protocol =
        new Protocol() {
          @Override
          public void received(Transport transport, ByteBuffer data) {
            see("received");
            transport.pauseReading();
            paused.offer(transport);
          }

          @Override
          public void closed(Transport transport, IOException failure) {
            see("closed");
          }
        };
    run(
        () -> {
          CONTEXT.set(listeners);
          Server server = Transports.listen(carrying, ANY_PORT, PLAIN, () -> protocol);
          CONTEXT.set("task");
          Connection client = Net.connect(server.address());
          client.write("1");
          paused.take().resumeReading();
          client.write("2");
          paused.take().abort();
          until(3);
        });
    assertThat(log)
        .containsExactly("received=" + listeners, "received=" + listeners, "closed=" + listeners);
  }

  @Test
  void handlersGetTheContextOfListenEvenFromALoopThatCarriesNone() throws Exception {
    try (LoopGroup group =
        LoopGroup.start(2, EventLoop.builder().taskThreads(threads).propagate(Restoring::new))) {
      Async.run(
          realLoop(),
          () -> {
            CONTEXT.set("listener");
            try (Server server =
                Net.listen(group, ANY_PORT, PLAIN, peer -> peer.write(CONTEXT.get() + "\n"))) {
              CONTEXT.set("later");
              for (int i = 0; i < 3; i++) {
                try (Connection client = Net.connect(server.address())) {
                  assertThat(client.readLine()).isEqualTo("listener");
                }
              }
            }
          });
    }
  }

  @Test
  void aResolverAClientsProtocolAndAReceiverSeeTheirCallersContext() throws Exception {
    run(
        () -> {
          try (Server server = Net.listen(ANY_PORT, peer -> peer.write("x"));
              UdpSocket udp = UdpSocket.bind(ANY_PORT)) {
            CONTEXT.set("connect");
            Resolver resolver =
                host -> {
                  see("resolver");
                  return List.of(ANY_PORT.getAddress());
                };
            Transports.connect(
                carrying,
                InetSocketAddress.createUnresolved("name.test", server.port()),
                PLAIN.withResolver(resolver),
                (transport, data) -> see("protocol"));
            CONTEXT.set("udp");
            udp.onReceive((data, sender) -> see("receiver"));
            CONTEXT.set("later");
            udp.send(ByteBuffer.allocate(1), udp.address());
            until(3);
          }
        });
    assertThat(log)
        .containsExactlyInAnyOrder("resolver=connect", "protocol=connect", "receiver=udp");
  }

  private UnaryOperator<Runnable> logging(String name) {
    return work ->
        () -> {
          log.add(name + " in");
          work.run();
          log.add(name + " out");
        };
  }

  @Test
  void theFirstCaptureIsOutermostAndATaskIsWrappedOnceForAllItsSteps() {
    EventLoop two =
        build(
            EventLoop.builder()
                .clock(clock)
                .propagate(logging("first"))
                .propagate(logging("second")));
    Async.submit(
        two,
        () -> Async.timeoutOrElse(ofSeconds(1), () -> Async.sleep(ofHours(1)), noting("late")));
    two.runUntilIdle();
    assertThat(log)
        .containsExactly("first in", "second in", "late@1000", "second out", "first out");
  }

  @Test
  void reportsNameTheUsersCodeAndNeverTheWrapper() {
    List<Stall> stalls = new CopyOnWriteArrayList<>();
    EventLoop watched =
        build(
            EventLoop.builder()
                .propagate(Restoring::new)
                .stallThreshold(ofMillis(20))
                .observer(
                    new LoopObserver() {
                      @Override
                      public void stallStarted(Stall stall) {
                        stalls.add(stall);
                      }
                    }));
    Async.spawn(watched, new AsyncQueue<String>()::take);
    watched.runUntilIdle();
    assertThat(TaskDump.of(watched).toString())
        .contains("waits for AsyncQueue.take")
        .doesNotContain("Restoring");
    Predicate<Stall> ours = stall -> stall.stack().toString().contains("waitUntil");
    watched.callSoon(() -> Threads.waitUntil(() -> stalls.stream().anyMatch(ours)));
    watched.callSoon(new Failing());
    watched.runUntilIdle();
    Stall stall = stalls.stream().filter(ours).findFirst().orElseThrow();
    assertThat(stall.culprit()).endsWith("ContextTest.reportsNameTheUsersCodeAndNeverTheWrapper");
    assertThat(stall.stack().toString()).doesNotContain("Restoring");
    assertThat(takeFailures())
        .singleElement()
        .matches(failure -> failure.message().contains("ContextTest$Failing"));
  }

  private static final class Failing implements Runnable {
    @Override
    public void run() {
      throw new AssertionError("boom");
    }
  }

  @Test
  void aCaptureThatThrowsFailsTheCallAndSchedulesNothing() {
    EventLoop broken =
        build(
            EventLoop.builder()
                .propagate(
                    work -> {
                      throw new AssertionError("boom");
                    }));
    assertThatThrownBy(() -> broken.callLater(ofHours(1), noting("ran"))).hasMessage("boom");
    assertThatThrownBy(() -> Async.spawn(broken, () -> 1)).hasMessage("boom");
    assertThat(broken.stats().pendingTimers() + broken.stats().tasks()).isZero();
    assertThatThrownBy(() -> build(EventLoop.builder().propagate(work -> null)).execute(() -> {}))
        .hasMessageContaining("propagate returned null");
  }

  @Test
  void aWrapperCanNeitherDropATasksBodyNorSwallowItsFailure() {
    assertThatThrownBy(
            () -> Async.run(build(EventLoop.builder().propagate(work -> () -> {})), () -> 1))
        .hasMessageContaining("without running the work");
    EventLoop swallowing =
        build(
            EventLoop.builder()
                .propagate(work -> () -> log.add(catchThrowable(work::run).getMessage())));
    assertThatThrownBy(() -> Async.run(swallowing, new Failing()::run)).hasMessage("boom");
    assertThat(log).containsExactly("boom");
  }

  @Test
  void closeGivesTheGraceOfTheBuilder() {
    EventLoop patient = build(EventLoop.builder().clock(clock).shutdownGrace(ofSeconds(30)));
    Async.spawn(
            patient,
            () -> {
              try (AutoCloseable cleanUp = () -> Async.sleep(ofSeconds(29))) {
                Async.sleep(ofHours(1));
              }
            })
        .onDone(noting("ended"));
    patient.runOnce();
    patient.close();
    assertThat(log).containsExactly("ended@29000");
  }
}
