package io.dueloop.net;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnFastestKind;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnFastestKind
class LoopGroupTest extends LoopFixture {
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);
  private final EventLoop home = realLoop();
  private final LoopGroup group;

  LoopGroupTest(TaskThreads threads) {
    super(threads);
    group =
        LoopGroup.start(
            2,
            EventLoop.builder()
                .name("g")
                .taskThreads(threads)
                .exceptionHandler(failure -> log.add(failure.message())));
  }

  @AfterEach
  void closeGroup() {
    group.close();
  }

  private Server listen() throws IOException {
    return Net.listen(
        group,
        ANY_PORT,
        NetOptions.defaults(),
        connection -> {
          try {
            connection.write(EventLoop.current().name() + "\n");
            connection.readLine();
          } finally {
            log.add("ended");
          }
        });
  }

  private static List<String> greetings(Server server, int count) throws IOException {
    List<String> greetings = new ArrayList<>();
    while (greetings.size() < count) {
      Connection client = Net.connect(server.address());
      greetings.add(client.readLine());
      NetFixture.closeAfterPeer(client);
    }
    return greetings;
  }

  @Test
  void byDefaultThereIsALoopForEachCore() {
    try (LoopGroup all = LoopGroup.start()) {
      assertThat(all.loops())
          .hasSize(Runtime.getRuntime().availableProcessors())
          .allMatch(EventLoop::isRunning);
    }
    assertThat(Stream.generate(group::next).limit(3).map(EventLoop::name))
        .containsExactly("g-1", "g-2", "g-1");
  }

  @Test
  void connectionsGoToTheLoopsInTurnAndClosingTheServerEndsThemAll() throws Exception {
    Async.run(
        home,
        () -> {
          Server server = listen();
          assertThat(greetings(server, 4)).containsExactlyInAnyOrder("g-1", "g-1", "g-2", "g-2");
          server.shutdown(ofMillis(10));
          assertThat(log).containsExactly("ended", "ended", "ended", "ended");
        });
  }

  @Test
  void aClosedLoopIsPassedOverAndAClosedGroupClosesItsServer() throws Exception {
    Async.run(
        home,
        () -> {
          Server server = listen();
          Async.toThread(() -> group.loops().get(0).close());
          assertThat(greetings(server, 2)).containsExactly("g-2", "g-2");
          Async.toThread(() -> group.close());
          server.serveForever();
          server.stopping().await();
          assertThat(log).containsExactly("ended", "ended");
          assertThatThrownBy(this::listen).isInstanceOf(RejectedExecutionException.class);
        });
  }

  @Test
  void aHandlerIsToldHowToWatchItsServerStop() throws Exception {
    CompletableFuture<Server> listening = new CompletableFuture<>();
    ConnectionHandler handler =
        connection -> {
          Server server = Async.await(listening);
          assertThatThrownBy(server::stopping)
              .hasMessageContainingAll("stopping was called", home.toString(), "Async.submit");
          connection.write("watching\n");
          Async.await(Async.submit(home, () -> server.stopping().await()));
          connection.write("bye\n");
        };
    Async.run(
        home,
        () -> {
          try (Server server = Net.listen(group, ANY_PORT, NetOptions.defaults(), handler);
              Connection client = Net.connect(server.address())) {
            listening.complete(server);
            assertThat(client.readLine()).isEqualTo("watching");
            server.stopAccepting();
            assertThat(client.readLine()).isEqualTo("bye");
          }
        });
  }

  @Test
  void protocolsAreMadeOnTheLoopThatRunsThem() throws Exception {
    Server server =
        Transports.listen(
            home,
            group,
            ANY_PORT,
            NetOptions.defaults(),
            () -> {
              log.add(EventLoop.current().name());
              return Transport::write;
            });
    Async.run(
        home,
        () -> {
          for (int i = 0; i < 2; i++) {
            try (Connection connection = Net.connect(server.address())) {
              connection.write("echo\n");
              assertThat(connection.readLine()).isEqualTo("echo");
            }
          }
        });
    server.close();
    home.runUntilIdle();
    assertThat(server.closed().isDone()).isTrue();
    assertThat(log).containsExactlyInAnyOrder("g-1", "g-2");
  }

  @Test
  void theLoopsCloseAtTheSameTime() throws Exception {
    CountDownLatch asleep = new CountDownLatch(2);
    CountDownLatch cleaning = new CountDownLatch(2);
    for (EventLoop each : group.loops()) {
      Async.submit(
          each,
          () -> {
            try {
              asleep.countDown();
              Async.sleep(ofHours(1));
            } finally {
              cleaning.countDown();
              Async.toThread(() -> cleaning.await());
            }
          });
    }
    asleep.await();
    assertThat(group.close(ofSeconds(30))).isTrue();
    assertThat(group.loops()).allMatch(EventLoop::isClosed);
  }

  @Test
  void closingFromOneOfItsLoopsIsRefusedBeforeAnyCloses() throws Exception {
    assertThatThrownBy(Async.submit(group.loops().get(1), () -> group.close())::get)
        .hasCauseInstanceOf(IllegalStateException.class);
    assertThat(Async.submit(group.loops().get(0), () -> 1).get()).isEqualTo(1);
  }

  @Test
  void serversOnTheGroupsOwnLoopsDoNotHoldUpItsClosing() throws Exception {
    CountDownLatch listening = new CountDownLatch(2);
    for (EventLoop each : group.loops()) {
      Async.submit(
          each,
          () -> {
            Server server = listen();
            listening.countDown();
            server.serveForever();
          });
    }
    listening.await();
    assertThat(group.close(ofSeconds(30))).isTrue();
  }

  @Test
  void aVirtualClockCannotBeShared() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> LoopGroup.start(2, EventLoop.builder().clock(clock)))
        .withMessageContaining("VirtualClock");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLoopThatDiesStrandsNoConnectionAndTheServerStillCloses(boolean byInterrupt)
      throws Exception {
    EventLoop dying = group.loops().get(0);
    Async.run(
        home,
        () -> {
          Server server = listen();
          Connection onDying = Net.connect(server.address());
          while (!"g-1".equals(onDying.readLine())) {
            onDying.close();
            onDying = Net.connect(server.address());
          }
          dying.execute(
              () -> {
                if (!byInterrupt) {
                  throw new OutOfMemoryError("thrown by the test");
                }
                Thread.currentThread().interrupt();
              });
          assertThat(NetFixture.readLineAndClose(onDying)).isNull();
          assertThat(greetings(server, 4)).containsOnly("g-2");
          server.close();
          server.closed().await();
        });
    assertThat(log).anyMatch(line -> line.contains("ended the run"));
  }

  private void stop(EventLoop each) {
    each.stop();
    NetFixture.until(() -> !each.isRunning());
  }

  @Test
  void aStoppedLoopIsPassedOverAndDoesNotHoldUpTheServersEnd() throws Exception {
    Async.run(
        home,
        () -> {
          Server server = listen();
          stop(group.loops().get(0));
          assertThat(greetings(server, 2)).containsExactly("g-2", "g-2");
          group.loops().get(0).start();
          assertThat(greetings(server, 2)).containsExactlyInAnyOrder("g-1", "g-2");
          List<Connection> clients =
              List.of(Net.connect(server.address()), Net.connect(server.address()));
          for (Connection client : clients) {
            client.readLine();
          }
          stop(group.loops().get(0));
          server.shutdown(ofMillis(10));
          for (Connection client : clients) {
            assertThat(NetFixture.readLineAndClose(client)).isNull();
          }
        });
    assertThat(group.close(ofSeconds(30))).isTrue();
    assertThat(log).hasSize(6).containsOnly("ended");
  }

  @Test
  void aConnectionThatALoopStopsBeforePickingUpGoesToAnother() throws Exception {
    EventLoop first = group.loops().get(0);
    CompletableFuture<Void> dealt = new CompletableFuture<>();
    Async.run(
        home,
        () -> {
          Server server = listen();
          CompletableFuture<Void> busy = new CompletableFuture<>();
          first.execute(
              () -> {
                busy.complete(null);
                dealt.join();
                first.stop();
              });
          NetFixture.until(busy::isDone);
          int backlog = first.stats().backlog();
          List<Connection> clients =
              List.of(Net.connect(server.address()), Net.connect(server.address()));
          NetFixture.until(() -> first.stats().backlog() > backlog);
          dealt.complete(null);
          for (Connection client : clients) {
            assertThat(client.readLine()).isEqualTo("g-2");
            client.close();
          }
          server.shutdown(ofHours(1));
        });
  }

  @Test
  void aNewServerPassesOverALoopThatHasClosedUnlessAllHave() throws Exception {
    group.loops().get(0).close();
    Async.run(
        home,
        () -> {
          Server server = listen();
          assertThat(greetings(server, 2)).containsOnly("g-2");
          server.close();
          server.closed().await();
        });
    group.close();
    assertThatThrownBy(() -> Async.run(home, this::listen))
        .isInstanceOf(RejectedExecutionException.class);
  }
}
