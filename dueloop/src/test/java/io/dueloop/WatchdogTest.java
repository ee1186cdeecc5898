package io.dueloop;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.internal.util.Jdk;
import io.dueloop.task.Async;
import io.dueloop.task.TaskDump;
import io.dueloop.testing.LogCapture;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A blocker here lasts until it has been reported, so no test depends on the machine's speed. */
@OnFastestKind
class WatchdogTest extends LoopFixture implements LoopObserver {
  private final BlockingQueue<Stall> started = new LinkedBlockingQueue<>();
  private final BlockingQueue<Stall> ended = new LinkedBlockingQueue<>();
  private final List<Lag> lags = new CopyOnWriteArrayList<>();
  private final List<Stall> others = new CopyOnWriteArrayList<>();
  private final EventLoop watched;
  private long hoggedNanos;

  /** Linked ahead, since a stall that is noticed during that would not show {@link #hog}. */
  private final Runnable sleep = WatchdogTest::nap;

  private final Runnable spin = Thread::onSpinWait;

  WatchdogTest(TaskThreads threads) {
    super(threads);
    watched = build(EventLoop.builder().clock(clock).debug(true).observer(this));
  }

  @Override
  public void stallStarted(Stall stall) {
    if (isOurs(stall)) {
      started.add(stall);
    }
  }

  @Override
  public void stallEnded(Stall stall) {
    if (isOurs(stall)) {
      ended.add(stall);
    } else {
      others.add(stall);
    }
  }

  @Override
  public void lagged(Lag lag) {
    lags.add(lag);
  }

  /** On a busy machine, loading classes can stall a loop too. */
  private static boolean isOurs(Stall stall) {
    return stall.stack().stream().anyMatch(frame -> frame.getMethodName().equals("hog"));
  }

  private static void nap() {
    Threads.block(5);
  }

  private void sleepThreeDeep() {
    middle(sleep);
  }

  private void spinThreeDeep() {
    middle(spin);
  }

  private void middle(Runnable pause) {
    hog(pause);
  }

  private void hog(Runnable pause) {
    long since = System.nanoTime();
    while (started.isEmpty()) {
      pause.run();
    }
    hoggedNanos += System.nanoTime() - since;
    clock.advance(ofSeconds(3));
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, true", "false, false"})
  void aStallIsReportedWhileItLastsWithItsLineAndAgainWithItsVictims(boolean inTask, boolean spins)
      throws Exception {
    Runnable blocker = spins ? this::spinThreeDeep : this::sleepThreeDeep;
    if (inTask) {
      Async.spawn(watched, () -> {});
      Async.spawn(watched, "hog", blocker::run);
      Async.spawn(watched, () -> {});
    } else {
      watched.callSoon(blocker);
    }
    Stream.of(0, 2, 4).forEach(seconds -> watched.callLater(ofSeconds(seconds), () -> {}));
    long since = System.nanoTime();
    watched.runUntilIdle();
    long outsideTheHog = System.nanoTime() - since - hoggedNanos;

    // Anyone else who is blamed must really have had the loop for about the threshold.
    long blamedOnOthers = watched.stats().stalls() - 1;
    assertThat(ofMillis(50).multipliedBy(blamedOnOthers).toNanos())
        .as("the least time that it takes to earn the blame in %s", others)
        .isLessThanOrEqualTo(outsideTheHog);
    String method = spins ? "spinThreeDeep" : "sleepThreeDeep";
    Stall stall = ended.take();
    assertThat(started).hasSize(1);
    assertThat(ended).isEmpty();
    assertThat(stall.culprit()).isEqualTo(inTask ? "hog" : "io.dueloop.WatchdogTest." + method);
    assertThat(stall.stack())
        .extracting(StackTraceElement::getMethodName)
        .containsSubsequence("hog", "middle", method)
        .doesNotContain("dispatch", "runBody");
    assertThat(stall.scheduledAt().get(0).getMethodName()).startsWith("aStallIsReported");
    assertThat(stall.duration()).isGreaterThanOrEqualTo(ofMillis(100));
    assertThat(stall.delayedTimers()).isEqualTo(2);
    assertThat(stall.worstLateness())
        .isEqualTo(ofSeconds(3))
        .isEqualTo(watched.stats().worstLateness());
  }

  @Test
  void aStallCountsItsVictimsAmongManyTimers() throws Exception {
    watched.callSoon(this::sleepThreeDeep);
    List<TimerHandle> timers =
        IntStream.rangeClosed(1, 9_000)
            .mapToObj(millis -> watched.callLater(ofMillis(millis), () -> {}))
            .toList();
    timers.subList(2_000, 2_100).forEach(TimerHandle::cancel);
    watched.runOnce();
    assertThat(ended.take().delayedTimers()).isEqualTo(2_900);
  }

  @Test
  void aLoopOnAVirtualThreadIsWatchedToo() throws Exception {
    assumeTrue(TaskThreads.VIRTUAL.isAvailable());
    watched.callEvery(
        ofSeconds(1),
        () -> {
          sleepThreeDeep();
          watched.stop();
        });
    Jdk.newVirtualThread(watched::runForever).start();
    assertThat(ended.take().culprit())
        .isEqualTo("a lambda in io.dueloop.WatchdogTest.aLoopOnAVirtualThreadIsWatchedToo");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void shortCallbacksThatAddUpAreLagAndNobodyIsBlamed(boolean inTasks) {
    EventLoop lenient = build(EventLoop.builder().stallThreshold(ofMillis(250)).observer(this));
    for (int i = 0; i < 50; i++) {
      if (inTasks) {
        Async.spawn(lenient, () -> Threads.block(10));
      } else {
        lenient.callSoon(() -> Threads.block(10));
      }
    }
    lenient.callLater(ofMillis(400), () -> {});
    lenient.runOnce();

    assertThat(lenient.stats())
        .extracting(LoopStats::stalls, LoopStats::lags)
        .containsExactly(0L, 1L);
    assertThat(lags.get(0)).extracting(Lag::callbacks, Lag::delayedTimers).containsExactly(50, 1);
    assertThat(lags.get(0).duration()).isGreaterThan(ofMillis(250));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void statsAndADumpCanBeReadWhileTheLoopIsBlocked(boolean inTask) throws Exception {
    CompletableFuture<Boolean> release = new CompletableFuture<>();
    Async.spawn(
        watched, "parent", () -> Async.spawn("child", () -> Async.sleep(ofHours(1))).await());
    watched.runFor(ofSeconds(1));
    Runnable blocker =
        () -> {
          sleepThreeDeep();
          release.join();
        };
    if (inTask) {
      Async.spawn(watched, blocker::run);
    } else {
      watched.callSoon(blocker);
    }
    IntStream.range(0, 9).forEach(i -> watched.callSoon(() -> {}));
    watched.callSoon(watched::stop);
    watched.start();
    Threads.waitUntil(() -> !started.isEmpty());
    try {
      LoopStats stats = watched.stats();
      assertThat(stats)
          .extracting(LoopStats::backlog, LoopStats::tasks, LoopStats::pendingTimers)
          .containsExactly(10, inTask ? 3 : 2, 1);
      assertThat(stats.stalls()).isPositive();
      assertThat(stats.busyTime()).isGreaterThan(ofMillis(100));
      assertThat(stats.utilisation()).isEqualTo(1);
      assertThat(TaskDump.of(watched).toString())
          .containsSubsequence(
              "\ntask 'parent' waits for task 'child'",
              "\n  task 'child' waits for a sleep",
              "WatchdogTest.java");
    } finally {
      release.complete(true);
    }
  }

  @Test
  void anObserverThatThrowsHarmsNothing() {
    LoopObserver broken =
        new LoopObserver() {
          @Override
          public void stallStarted(Stall stall) {
            started.add(stall);
            throw new AssertionError();
          }

          @Override
          public void stallEnded(Stall stall) {
            ended.add(stall);
            throw new AssertionError();
          }
        };
    EventLoop own =
        build(EventLoop.builder().name("observed").stallThreshold(ofMillis(10)).observer(broken));
    try (LogCapture logged = new LogCapture("loop 'observed'")) {
      for (int round = 1; round <= 2; round++) {
        started.clear();
        own.callSoon(this::sleepThreeDeep);
        own.runUntilIdle();
        int reports = 2 * round;
        Threads.waitUntil(() -> logged.messages.size() == reports);
      }
      assertThat(logged.messages).allMatch(message -> message.startsWith("The observer of"));
    }
  }

  @Test
  void withNoObserverStallsAreLoggedAtALimitedRate() {
    EventLoop own = build(EventLoop.builder().name("own").debug(true).stallThreshold(ofMillis(5)));
    try (LogCapture logged = new LogCapture("loop 'own'")) {
      for (int i = 1; i <= 25; i++) {
        long stalls = i;
        own.callSoon(() -> Threads.waitUntil(() -> own.stats().stalls() >= stalls));
      }
      own.runUntilIdle();
      assertThat(logged.messages).hasSizeBetween(2, 24);
      assertThat(logged.messages.get(0)).contains("has been blocking loop 'own'", "it is here:");
      assertThat(logged.messages.get(1))
          .contains("blocked loop 'own'", "No timer was delayed", "scheduled:");
    }
  }

  @Test
  void theWatchdogSleepsWhileLoopsAreIdleAndKeepsNoClosedOneAlive() {
    WeakReference<EventLoop> gone = new WeakReference<>(idleThenClosed());
    Threads.assertCollected(gone);
  }

  private static EventLoop idleThenClosed() {
    try (EventLoop idle = EventLoop.create().start()) {
      Threads.waitUntil(() -> !idle.stats().idleTime().isZero());
      Threads.waitUntil(
          () ->
              Thread.getAllStackTraces().keySet().stream()
                  .anyMatch(
                      thread ->
                          thread.getName().equals("dueloop-watchdog")
                              && thread.getState() == Thread.State.WAITING));

      return idle;
    }
  }

  @Test
  void aFlightRecordingHasTheStallAndTheLateTimer(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("run.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      watched.callSoon(this::sleepThreeDeep);
      watched.callLater(ofSeconds(2), () -> {});
      watched.runUntilIdle();
      ended.take();
      recording.dump(file);
    }
    Map<String, RecordedEvent> events = new HashMap<>();
    RecordingFile.readAllEvents(file)
        .forEach(event -> events.putIfAbsent(event.getEventType().getName(), event));
    assertThat(events.get("io.dueloop.Stall").getString("stack")).contains("WatchdogTest.hog(");
    assertThat(events.get("io.dueloop.Stall").getInt("delayedTimers")).isEqualTo(1);
    assertThat(events.get("io.dueloop.LateTimer").getDuration("lateness")).isEqualTo(ofSeconds(1));
    assertThat(events.get("io.dueloop.LateTimer").getString("timer")).contains("WatchdogTest");
  }
}
