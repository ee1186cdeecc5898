package io.dueloop.task;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.internal.job.InternalCallback;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Protocol;
import io.dueloop.net.Server;
import io.dueloop.net.Transport;
import io.dueloop.net.Transports;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A task that holds the baton does some of the loop's work, and no user can tell. */
@OnEachKind
class BatonTest extends LoopFixture {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  private final Thread loopThread = Thread.currentThread();
  private final List<Thread> ranOn = new ArrayList<>();

  BatonTest(TaskThreads threads) {
    super(threads);
  }

  private void noteThread() {
    ranOn.add(Thread.currentThread());
  }

  @Test
  void anInternalCallbackRunsOnTheTaskBeforeItButIsNoTask() throws Exception {
    EventLoop patient = build(EventLoop.builder().stallThreshold(Duration.ofHours(1)));
    Thread task =
        Async.run(
            patient,
            () -> {
              patient.callSoon(
                  InternalCallback.of(
                      () -> {
                        noteThread();
                        assertThat(EventLoop.current()).isSameAs(patient);
                        assertThatThrownBy(Async::yieldNow).hasMessageContaining("a callback");
                      }));
              Async.yieldNow();
              return Thread.currentThread();
            });
    assertThat(ranOn).containsExactly(threads == TaskThreads.CARRIED ? loopThread : task);
  }

  @Test
  void usersCallbacksRunOnTheLoopsThread() throws Exception {
    inTask(
        () -> {
          Task<?> child = Async.spawn(() -> Async.sleep(ofMillis(1)));
          child.onDone(this::noteThread);
          child.toCompletableFuture().thenRun(this::noteThread);
          loop.callSoon(this::noteThread);
          loop.execute(this::noteThread);
          loop.callSoonThreadsafe(this::noteThread);
          loop.callLater(ofMillis(1), this::noteThread);
          Async.sleep(ofMillis(2));
        });
    assertThat(ranOn).hasSize(6).containsOnly(loopThread);
  }

  @Test
  void soDoesAProtocol() throws Exception {
    Protocol echo =
        new Protocol() {
          @Override
          public void received(Transport transport, ByteBuffer data) {
            noteThread();
            transport.write(data);
          }
        };
    EventLoop real = realLoop();
    Async.run(
        real,
        () -> {
          try (Server server =
                  Transports.listen(real, ANY_PORT, NetOptions.defaults(), () -> echo);
              Connection client = Net.connect(server.address())) {
            for (int i = 0; i < 20; i++) {
              client.write(new byte[1]);
              client.readExactly(1);
            }
          }
        });
    assertThat(ranOn).hasSize(20).containsOnly(loopThread);
  }

  @Test
  void andTheExceptionHandlerThatHearsOfLostBytes() throws Exception {
    try (EventLoop real =
            EventLoop.builder()
                .taskThreads(threads)
                .exceptionHandler(lost -> noteThread())
                .build();
        ServerSocket deaf = new ServerSocket(0, 1, ANY_PORT.getAddress())) {
      NetOptions options =
          NetOptions.defaults()
              .withSocketOption(StandardSocketOptions.SO_SNDBUF, 16 << 10)
              .withHighWaterMark(8 << 20)
              .withCloseTimeout(ofMillis(1));
      Async.run(
          real,
          () -> {
            try (Connection client = Net.connect(deaf.getLocalSocketAddress(), options)) {
              client.write(new byte[8 << 20]);
            }
            while (ranOn.isEmpty()) {
              Async.yieldNow();
            }
          });
    }
    assertThat(ranOn).containsExactly(loopThread);
  }

  @Test
  void aDumpShowsTheAwaitOfATaskThatDoesTheLoopsWork() throws Exception {
    List<TaskDump> dumps = new ArrayList<>();
    inTask(
        () -> {
          Promise<Boolean> dumped = new Promise<>();
          loop.callSoon(
              InternalCallback.of(
                  () -> {
                    List.of(loop).forEach(belowTheJdk -> dumps.add(TaskDump.of(belowTheJdk)));
                    dumped.complete(true);
                  }));
          dumped.await();
        });
    TaskDump.Entry main = dumps.get(0).tasks().get(0);
    assertThat(main.awaiting()).isEqualTo("a promise");
    assertThat(main.stack().get(0).getMethodName()).contains("aDumpShows");
  }

  @Test
  void aHandlerInheritsNothingFromTheTaskThatRanBeforeItsAccept() throws Exception {
    InheritableThreadLocal<String> user = new InheritableThreadLocal<>();
    Async.run(
        realLoop(),
        () -> {
          user.set("client");
          try (Server server = Net.listen(ANY_PORT, peer -> peer.write(user.get() + "\n"))) {
            for (int i = 0; i < 20; i++) {
              try (Connection client = Net.connect(server.address())) {
                log.add(client.readLine());
              }
            }
          }
        });
    assertThat(log).hasSize(20).containsOnly("null");
  }

  @Test
  void aPollThatFindsNothingIsNoIteration() throws Exception {
    inTask(
        () -> {
          long before = loop.stats().iterations();
          for (int i = 0; i < 10; i++) {
            Async.sleep(ofMillis(1));
          }
          assertThat(loop.stats().iterations() - before).isEqualTo(20);
        });
  }

  @Test
  void whatAnInternalCallbackThrowsIsReportedAndTheTaskGoesOn() throws Exception {
    Error bug = new AssertionError("planted");
    inTask(
        () -> {
          loop.callSoon(
              InternalCallback.of(
                  () -> {
                    throw bug;
                  }));
          loop.callSoon(InternalCallback.of(() -> note("next")));
          Async.yieldNow();
          note("task");
        });
    assertThat(log).containsExactly("next@0", "task@0");
    List<LoopFailure> failures = takeFailures();
    assertThat(failures).extracting(LoopFailure::error).containsExactly(bug);
    assertThat(failures.get(0).message()).contains("BatonTest").doesNotContain("task '");
  }

  @Test
  void aTaskAtTheEndOfItsStackOverflowsNobodyElse() throws Exception {
    List<Integer> depths = new ArrayList<>();
    inTask(
        () -> {
          Async.yieldNow();
          for (int margin = 0; margin < 600; margin += 20) {
            loop.callSoon(InternalCallback.of(() -> depths.add(depthOf(150))));
            nearOverflow(margin, Async::yieldNow);
            Async.yieldNow();
          }
        });
    assertThat(depths).hasSize(30).containsOnly(150);
  }

  @Test
  void aCycleThatIsClosedAtTheEndOfAStackIsStillBroken() throws Exception {
    inTask(
        () -> {
          for (int margin = 0; margin < 600; margin += 10) {
            int frames = margin;
            Async.timeout(
                Duration.ofHours(1), () -> Async.spawn(() -> closeACycle(frames)).await());
          }
        });
    // There may be none, since the JVM may refuse to suspend a virtual thread that is so deep.
    assertThat(takeFailures())
        .allSatisfy(failure -> assertThat(failure.message()).contains("cycle"));
  }

  private static void closeACycle(int margin) throws Exception {
    Task<?> self = Task.current();
    Task<?> other = Async.spawn(() -> awaitInACycle(self));
    Async.yieldNow();
    nearOverflow(margin, () -> awaitInACycle(other));
  }

  private static void awaitInACycle(Task<?> task) throws Exception {
    try {
      task.await();
    } catch (IllegalStateException broken) {
      // The loop has chosen this await, and reports that.
    }
  }

  private static int depthOf(int levels) {
    return levels == 0 ? 0 : 1 + depthOf(levels - 1);
  }

  /** Awaits so many frames short of an overflow. It returns how far below that place it is. */
  @SuppressWarnings("InfiniteRecursion")
  private static int nearOverflow(int margin, Action<Exception> await) throws Exception {
    int below = margin;
    try {
      below = nearOverflow(margin, await);
      if (below == 0) {
        await.run();
      }
    } catch (StackOverflowError ownFault) {
      // Either this is the last frame, or there was no room to await.
    }
    return below - 1;
  }
}
