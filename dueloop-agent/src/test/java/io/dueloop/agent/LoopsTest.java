package io.dueloop.agent;

import static io.dueloop.sim.Fault.Kind.KILL;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.LoopObserver;
import io.dueloop.Stall;
import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.process.Signals;
import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.sync.SharedQueue;
import io.dueloop.task.Async;
import io.dueloop.task.LoopService;
import io.dueloop.task.Task;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Loops that run themselves on simulated threads, in a process and on an ordinary host. */
class LoopsTest extends AgentFixture {
  /** Each is a program, which throws if it finds something wrong. */
  enum Use {
    TIMERS {
      @Override
      void run() throws Exception {
        Async.run(
            EventLoop.builder().spinBeforeDeadline(ofMillis(5)),
            () -> {
              for (Duration nap : List.of(Duration.ofNanos(1), ofMillis(3), ofSeconds(600))) {
                long start = System.nanoTime();
                Async.sleep(nap);
                long late = System.nanoTime() - start - nap.toNanos();
                check(late >= 0 && late < 1_000_000, "It is late by " + late);
              }
            });
      }
    },
    BUSY_TASKS {
      @Override
      void run() throws Exception {
        for (TaskThreads kind : List.of(TaskThreads.VIRTUAL, TaskThreads.PLATFORM)) {
          Async.run(
              EventLoop.builder().taskThreads(kind),
              () -> {
                Task<?> nap = Async.spawn(() -> Async.sleep(ofMillis(5)));
                Async.gather(List.of(Async.spawn(() -> poll(nap)), Async.spawn(() -> poll(nap))));
              });
        }
      }

      private void poll(Task<?> task) {
        while (!task.isDone()) {
          Async.yieldNow();
        }
      }
    },
    GROUP_AND_BLOCKING_CALLS {
      @Override
      void run() throws Exception {
        SharedQueue<String> names = new SharedQueue<>(1);
        try (LoopGroup group = LoopGroup.start()) {
          for (EventLoop loop : group.loops()) {
            Async.submit(loop, () -> names.put(Async.toThread(() -> slowly(loop.name()))));
          }
          List<String> taken = new ArrayList<>(List.of(names.takeBlocking(), names.takeBlocking()));
          taken.sort(null);
          check(taken.equals(List.of("dueloop-1-1", "dueloop-1-2")), "The loops are " + taken);
        }
      }

      private String slowly(String value) throws InterruptedException {
        Thread.sleep(60_000);
        return value;
      }
    },
    SERVICE {
      @Override
      void run() throws Exception {
        CompletableFuture<Integer> port = new CompletableFuture<>();
        try (LoopService service = LoopService.start(EventLoop.builder(), () -> echo(port))) {
          int known = port.join();
          Async.run(
              () -> {
                try (Connection echo = Net.connect("localhost", known)) {
                  echo.write("hello\n");
                  check("hello".equals(echo.readLine()), "There is no echo.");
                }
              });
        }
      }

      private void echo(CompletableFuture<Integer> port) throws Exception {
        Server server = Net.listen(new InetSocketAddress(0), peer -> peer.transferTo(peer));
        port.complete(server.port());
        server.serveForever();
      }
    };

    abstract void run() throws Exception;

    public static void main(String[] args) throws Exception {
      valueOf(args[0]).run();
    }
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  private static void runToItsEnd(Class<?> program, String... args) {
    Simulation.explore(
        2,
        sim -> {
          SimHost host = sim.process("program", program, args);
          sim.client(
              "app",
              own -> {
                Thread.sleep(700_000);
                assertThat(host.isUp()).isFalse();
                assertThat(host.boots()).isOne();
              });
        });
  }

  @ParameterizedTest
  @EnumSource
  void inAProcess(Use use) {
    runToItsEnd(Use.class, use.name());
  }

  @ParameterizedTest
  @EnumSource
  void onAPlainThreadOfAnOrdinaryHost(Use use) {
    onAHost(host -> Async.toThread(use::run));
  }

  public static final class Stalling {
    public static void main(String[] args) throws Exception {
      List<Stall> stalls = new ArrayList<>();
      Async.run(
          observed(stalls::add),
          () -> {
            Async.sleep(ofSeconds(600));
            Thread.sleep(500);
            Async.sleep(ofSeconds(5));
            check(stalls.isEmpty(), "A false report: " + stalls);
            Thread.sleep(3_000);
            Async.sleep(ofSeconds(5));
            check(stalls.size() == 1, "The reports: " + stalls);
          });
    }
  }

  private static EventLoop.Builder observed(Consumer<Stall> listener) {
    return EventLoop.builder()
        .observer(
            new LoopObserver() {
              @Override
              public void stallEnded(Stall stall) {
                listener.accept(stall);
              }
            });
  }

  @Test
  void theWatchdogOfAProcessReportsOnlyTrueStalls() {
    runToItsEnd(Stalling.class);
  }

  public static final class Deadlocking {
    public static void main(String[] args) throws Exception {
      ReentrantLock lock = new ReentrantLock();
      endsInAnError(
          inside -> {
            lock.lock();
            try {
              inside.run();
            } finally {
              lock.unlock();
            }
          });
      endsInAnError(
          inside -> {
            synchronized (args) {
              inside.run();
            }
          });
    }

    private static void endsInAnError(Consumer<Runnable> locked) throws Exception {
      Async.run(
          () -> {
            Task<?> holder = Async.spawn(() -> locked.accept(() -> Async.sleep(ofSeconds(1))));
            Async.yieldNow();
            locked.accept(() -> {});
            try {
              holder.await();
              check(false, "The holder has not failed.");
            } catch (IllegalStateException e) {
              check(e.getMessage().contains("awaits while it holds a lock"), e.toString());
            }
          });
    }
  }

  @Test
  void theWatchdogOfAProcessEndsADeadlock() {
    runToItsEnd(Deadlocking.class);
  }

  @Test
  void aKilledHostTakesNothingFromRealLoops() throws Exception {
    Simulation.explore(
        2,
        sim -> {
          SimHost host =
              sim.host(
                  "doomed",
                  own ->
                      Async.toThread(
                          () -> {
                            Async.setToThreadLimit(1);
                            Async.run(() -> Async.toThread(() -> Thread.sleep(60_000)));
                          }));
          sim.inject(Fault.of(KILL, host).at(ofSeconds(1)));
          sim.client("app", own -> Async.sleep(ofSeconds(2)));
        });

    CountDownLatch both = new CountDownLatch(2);
    CountDownLatch reported = new CountDownLatch(1);
    Async.run(
        observed(stall -> reported.countDown()).stallThreshold(ofMillis(10)),
        () -> {
          Async.gather(List.of(Async.spawn(() -> meet(both)), Async.spawn(() -> meet(both))));
          while (reported.getCount() > 0) {
            Thread.sleep(50);
            Async.yieldNow();
          }
        });
  }

  private static void meet(CountDownLatch others) throws InterruptedException {
    Async.toThread(
        () -> {
          others.countDown();
          others.await();
        });
  }

  public static final class Listening {
    public static void main(String[] args) {
      Async.run(() -> Signals.on(EventLoop.current(), "USR1", () -> {}).cancel());
    }
  }

  @Test
  void onlyAProcessMayListenForSignals() {
    runToItsEnd(Listening.class);
    onAHost(
        host ->
            assertThatThrownBy(() -> Async.toThread(() -> Listening.main(new String[0])))
                .hasMessageContaining("Signals cannot be used on an ordinary host"));
  }
}
