package io.dueloop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;

import com.sun.management.UnixOperatingSystemMXBean;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Programs that {@link FaultTest} runs in JVMs of their own. */
final class Faults {
  /** Within the high-water mark, so that a cancelled write leaves the connection unharmed. */
  static final int RECORD = 50_003;

  private final EventLoop.Builder builder;
  private final List<String> reports = new ArrayList<>();

  private Faults(TaskThreads threads) {
    builder =
        EventLoop.builder()
            .taskThreads(threads)
            .observer(new LoopObserver() {})
            .exceptionHandler(failure -> reports.add(failure.error().getClass().getSimpleName()));
  }

  public static void main(String[] arguments) throws Exception {
    Faults faults = new Faults(TaskThreads.valueOf(arguments[1]));
    switch (arguments[0]) {
      case "descriptors" -> faults.runOutOfDescriptors();
      case "threads" -> faults.runOutOfThreads();
      case "task threads" -> faults.runOutOfThreadsForTasks();
      case "overflow" -> faults.overflow();
      case "handler" -> faults.failInTheHandler();
      case "write" -> faults.writeForEver(Integer.parseInt(arguments[2]));
      case "pause" -> faults.bePaused();
      case "timers" -> faults.fireTenMillionTimers();
      case "loops" -> faults.openTenThousandLoops();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  private static String outcomeOf(Action<Exception> action) {
    try {
      action.run();
      return "worked";
    } catch (Exception | OutOfMemoryError e) {
      return e.getClass().getSimpleName();
    }
  }

  private void runOutOfDescriptors() throws Exception {
    try (EventLoop loop = builder.build()) {
      Async.run(
          loop,
          () -> {
            Server server = Net.listen(new InetSocketAddress("127.0.0.1", 0), peer -> {});
            List<Action<Exception>> needs =
                List.of(
                    () -> builder.build().close(),
                    () -> LoopGroup.start().close(),
                    () -> Net.connect(server.address()).close());
            System.out.println(needs.stream().map(Faults::outcomeOf).toList());
            outcomeOf(
                () ->
                    Net.connect(
                        new InetSocketAddress("127.0.0.1", 0))); // Loads the classes of a failure.
            Async.sleep(ofMillis(100));
            List<SocketChannel> hoard = new ArrayList<>();
            while (outcomeOf(() -> hoard.add(SocketChannel.open())).equals("worked")) {}
            System.out.println(needs.stream().map(Faults::outcomeOf).toList());
            for (SocketChannel channel : hoard) {
              channel.close();
            }
            System.out.println(needs.stream().map(Faults::outcomeOf).toList());
          });
    }
  }

  private void runOutOfThreads() throws Exception {
    EventLoop other = builder.build();
    try (EventLoop loop = builder.build()) {
      Async.run(
          loop,
          () -> {
            Async.sleep(ofMillis(1));
            CompletableFuture<Boolean> release = new CompletableFuture<>();
            List<Thread> hoard = new ArrayList<>();
            do {
              hoard.add(new Thread(release::join));
            } while (outcomeOf(hoard.get(hoard.size() - 1)::start).equals("worked"));
            List<Action<Exception>> needs =
                List.of(
                    () -> Async.toThread(() -> {}), other::start, () -> LoopGroup.start().close());
            System.out.println(needs.stream().map(Faults::outcomeOf).toList());
            release.complete(true);
            while (hoard.stream().anyMatch(Thread::isAlive)) {
              Async.sleep(ofMillis(1));
            }
            Async.sleep(ofMillis(200)); // A thread gives its stack back after it has ended.
            System.out.println(needs.stream().map(Faults::outcomeOf).toList());
          });
    } finally {
      other.close();
    }
  }

  /**
   * The baton goes straight from task to task, so it is a task's thread that fails to start one.
   */
  private void runOutOfThreadsForTasks() throws Exception {
    try (EventLoop loop = builder.taskThreads(TaskThreads.PLATFORM).build();
        ServerSocket listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Async.run(
          loop,
          () -> {
            Connection connection = Net.connect(listener.getLocalSocketAddress());
            Task<String> reader = Async.spawn(connection::readLine);
            Async.yieldNow();
            CompletableFuture<Boolean> release = new CompletableFuture<>();
            while (outcomeOf(new Thread(release::join)::start).equals("worked")) {}
            try (Socket peer = listener.accept()) {
              // This task's next step comes just before the new task's first, with no poll between.
              Promise<Boolean> turn = new Promise<>(loop);
              List<Task<Integer>> spawned = new ArrayList<>();
              loop.callSoon(
                  () -> {
                    turn.complete(true);
                    spawned.add(Async.spawn(() -> 1));
                  });
              turn.await();
              peer.getOutputStream().write("input\n".getBytes(UTF_8));
              System.out.println(outcomeOf(spawned.get(0)::await) + " " + reader.await());
            } finally {
              release.complete(true);
            }
          });
    }
    System.out.println(reports);
  }

  private void overflow() {
    EventLoop loop = builder.clock(new VirtualClock()).build();
    Random random = new Random(1);
    long[] setAndFired = {0, 0};
    List<Action<Exception>> inCallbacks =
        List.of(
            () -> {},
            () -> {
              loop.callSoon(() -> setAndFired[1]++);
              setAndFired[0]++;
            },
            () -> {
              loop.callLater(ofNanos(random.nextInt(1 << 18)), () -> setAndFired[1]++);
              setAndFired[0]++;
            },
            () -> {
              loop.callLater(ofNanos(random.nextInt(1 << 30)), () -> setAndFired[1]++);
              setAndFired[0]++;
            },
            () -> loop.callLater(ofNanos(random.nextInt(1 << 30)), () -> {}).cancel());
    List<Action<Exception>> inTasks =
        List.of(
            () -> {},
            Async::yieldNow,
            () -> Async.sleep(ofMillis(1)),
            () -> Async.timeout(ofSeconds(1), Async::yieldNow),
            () -> Async.spawn(() -> 1).await());
    Map<String, Integer> outcomes = new TreeMap<>();
    for (int round = 0; round < 8; round++) {
      for (Action<Exception> step : inCallbacks) {
        loop.callSoon(() -> outcomeOf(() -> overflowIn(step)));
        loop.runUntilIdle();
      }
      for (Action<Exception> step : inTasks) {
        Task<?> task = Async.spawn(loop, () -> overflowIn(step));
        Async.spawn(loop, () -> Async.sleep(ofSeconds(1)));
        loop.runUntilIdle();
        reports.add(task.exceptionNow().getClass().getSimpleName());
      }
    }
    reports.forEach(report -> outcomes.merge(report, 1, Integer::sum));
    System.out.println(
        outcomes
            + " lost "
            + (setAndFired[0] - setAndFired[1])
            + " pending "
            + loop.stats().pendingTimers()
            + " closed "
            + loop.close(Duration.ZERO));
  }

  /** Tries the step with no stack left, and then with more and more, so it overflows everywhere. */
  private static void overflowIn(Action<Exception> step) throws Exception {
    step.run(); // A class whose initializer overflows is lost for good, in any library.
    dive(step, new int[] {0});
  }

  @SuppressWarnings("InfiniteRecursion")
  private static void dive(Action<Exception> step, int[] successes) throws Exception {
    try {
      dive(step, successes);
    } catch (StackOverflowError overflow) {
      if (successes[0] < 100) {
        step.run();
        successes[0]++;
      }
      throw overflow;
    }
  }

  private void failInTheHandler() throws Exception {
    try (EventLoop loop =
        builder.exceptionHandler(failure -> outcomeOf(() -> overflowIn(() -> {}))).build()) {
      loop.callSoon(() -> Integer.parseInt("in a callback"));
      Async.spawn(loop, () -> Integer.parseInt("in a task"));
      Async.run(loop, () -> Async.sleep(ofMillis(1)));
    }
    System.out.println("went on");
  }

  private void writeForEver(int port) throws IOException {
    Async.run(
        () -> {
          try (Connection peer = Net.connect(new InetSocketAddress("127.0.0.1", port))) {
            byte[] record = new byte[RECORD];
            for (int count = 0; ; count++) {
              Arrays.fill(record, (byte) count);
              Handle stuck =
                  EventLoop.current().callLater(ofMillis(200), () -> System.out.println("stuck"));
              peer.write(record);
              stuck.cancel();
            }
          } finally {
            System.out.println("cleaned up");
          }
        });
  }

  /** It goes on until it has noticed a gap of a second. */
  private void bePaused() {
    try (EventLoop loop = builder.build()) {
      int[] fired = {0};
      long start = loop.time();
      for (int i = 0; i < 100_000; i++) {
        int index = i;
        loop.callAt(
            start + i * 1_000_000L,
            () -> {
              if (fired[0]++ != index || loop.time() < start + index * 1_000_000L) {
                reports.add("timer " + index);
              }
            });
      }
      List<Long> ticks = new ArrayList<>(List.of(start));
      loop.callLater(ofMillis(100), () -> System.out.println("running"));
      loop.callEvery(ofMillis(100), () -> ticks.add(loop.time()));
      do {
        loop.runFor(ofMillis(10));
      } while (loop.stats().worstLateness().toMillis() < 1000);
      loop.runFor(ofMillis(10));
      long crowded =
          IntStream.range(2, ticks.size())
              .filter(i -> ticks.get(i) - ticks.get(i - 2) < 50_000_000)
              .count();
      System.out.println(
          "wrong "
              + reports
              + " crowded ticks "
              + crowded
              + " stalls "
              + loop.stats().stalls()
              + " caught up "
              + (fired[0] > 1000));
    }
  }

  private void fireTenMillionTimers() {
    try (EventLoop loop = builder.clock(new VirtualClock()).build()) {
      SplittableRandom random = new SplittableRandom(1);
      long[] lastAndCount = {-1, 0};
      for (int i = 0; i < 10_000_000; i++) {
        long millis = random.nextInt(3_600_000);
        long rank = millis << 24 | i;
        loop.callAt(
            millis * 1_000_000,
            () -> {
              lastAndCount[1] +=
                  rank > lastAndCount[0] && loop.time() == (rank >> 24) * 1_000_000 ? 1 : 0;
              lastAndCount[0] = rank;
            });
      }
      loop.runUntilIdle();
      System.out.println(lastAndCount[1] + " in order and on time");
    }
  }

  private void openTenThousandLoops() {
    long[] before = openLoops(500);
    long[] after = openLoops(10_000);
    System.out.println(
        "MiB "
            + (Math.max(0, after[0] - before[0]) >> 20)
            + " descriptors "
            + (after[1] - before[1])
            + " threads "
            + Math.max(0, after[2] - before[2]) / 10
            + reports);
  }

  private long[] openLoops(int count) {
    for (int i = 0; i < count; i++) {
      try (EventLoop loop = builder.build()) {
        loop.callLater(ofHours(1), () -> {});
        loop.asScheduledExecutor().schedule(() -> {}, 1, HOURS);
        Async.spawn(
            loop,
            () -> {
              UdpSocket.bind(new InetSocketAddress("127.0.0.1", 0));
              Async.sleep(ofHours(1));
            });
        loop.runOnce();
        if (i % 10 == 0) {
          loop.start();
        }
      }
    }
    System.gc();
    return new long[] {
      ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
      ManagementFactory.getPlatformMXBean(UnixOperatingSystemMXBean.class)
          .getOpenFileDescriptorCount(),
      ManagementFactory.getThreadMXBean().getThreadCount()
    };
  }
}
