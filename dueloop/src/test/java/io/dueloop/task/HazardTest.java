package io.dueloop.task;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnFastestKind
class HazardTest extends LoopFixture {
  HazardTest(TaskThreads threads) {
    super(threads);
  }

  private List<String> linesOf(String hazard) throws Exception {
    return ChildJvm.run(Hazards.class, hazard, threads).lines().toList();
  }

  @Test
  void theLoopMayBeRunInsideAMonitor() throws Exception {
    assertThat(linesOf("monitor")).containsExactly("5000");
  }

  @Test
  void aPinnedAwaitWorksOrIsRefusedAndTheTaskGoesOn() throws Exception {
    assertThat(linesOf("pinned"))
        .hasSize(3)
        .endsWith("slept")
        .isSubsetOf("slept", threads == TaskThreads.PLATFORM ? "slept" : "refused");
  }

  @Test
  void theJvmExitsAfterATaskHasBlockedForATime() throws Exception {
    assertThat(linesOf("timed-park")).containsExactly("slept");
  }

  @Test
  void threadsStartedInATaskOutliveTheLoop() throws Exception {
    assumeTrue(TaskThreads.VIRTUAL.isAvailable());
    assertThat(linesOf("inherited")).containsExactly("42", "42");
  }

  @Test
  void anInterruptedTaskResumesWithItsFlagAndTheLoopGoesOn() {
    Promise<String> promise = new Promise<>(loop);
    AtomicReference<Thread> thread = new AtomicReference<>();
    Async.spawn(
        loop,
        () -> {
          thread.set(Thread.currentThread());
          note(promise.await());
          Async.sleep(ofSeconds(1));
          note(Thread.currentThread().isInterrupted());
        });
    loop.callLater(ofSeconds(1), () -> thread.get().interrupt());
    loop.callLater(ofSeconds(2), () -> promise.complete("value"));
    loop.callLater(ofSeconds(4), noting("later"));
    loop.runUntilIdle();
    assertThat(log).containsExactly("value@2000", "true@3000", "later@4000");
    assertThat(Thread.interrupted()).isFalse();
    assertThat(loop.close(Duration.ZERO)).isTrue();
  }

  @Test
  void interruptingTheLoopThreadStopsItEvenWhileTasksAreBusy() {
    Thread runner = Thread.currentThread();
    Async.spawn(
        loop,
        () -> {
          while (!loop.isClosed()) {
            Async.yieldNow();
          }
        });
    Async.spawn(loop, runner::interrupt);
    loop.runForever();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aThreadThatCannotBeStartedFailsOnlyItsTask() throws Exception {
    assumeTrue(threads == TaskThreads.PLATFORM);
    try (ChildJvm child =
        new ChildJvm("-v 20000000", List.of("-Xss512m"), Hazards.class, "no-thread", threads)) {
      assertThat(child.finish(0)).contains("[no thread, slept]");
    }
  }

  @Test
  void theLoopMayMoveToAVirtualThreadAndBack() throws Exception {
    assumeTrue(TaskThreads.VIRTUAL.isAvailable());
    assertThat(linesOf("virtual")).containsExactly("1000");
  }

  @Test
  void aTaskInheritsThreadLocalsAsTheyWereAtItsSpawning() throws Exception {
    inTask(
        () -> {
          List<Task<String>> tasks = new ArrayList<>();
          for (String value : List.of("a", "b")) {
            INHERITED.set(value);
            tasks.add(Async.spawn(INHERITED::get));
          }
          INHERITED.set("c");
          assertThat(Async.gather(tasks)).containsExactly("a", "b");
        });
    assertThat(INHERITED.get()).isNull();
  }

  private static final ThreadLocal<String> INHERITED = new InheritableThreadLocal<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anInterruptThatACallbackConsumesStopsNothing(boolean duringAStep) {
    Thread runner = Thread.currentThread();
    Runnable interrupt =
        () -> {
          Future<?> sent = Threads.inBackground(Executors.callable(runner::interrupt));
          while (!sent.isDone()) {
            Thread.onSpinWait();
          }
        };
    Async.spawn(
        loop,
        () -> {
          if (duringAStep) {
            interrupt.run();
          }
          Async.sleep(ofSeconds(1));
          Async.sleep(ofSeconds(1));
          note("slept");
        });
    loop.callSoon(
        () -> {
          if (!duringAStep) {
            interrupt.run();
          }
          note(Thread.interrupted());
        });
    loop.runUntilIdle();
    assertThat(log).containsExactly("true@0", "slept@2000");
    assertThat(Thread.interrupted()).isFalse();
  }

  /** A blocking channel takes over what an interrupt of its thread reaches, and then clears it. */
  @Test
  void anInterruptDuringAStepStopsTheRunAfterACallbackUsedABlockingChannel(
      @TempDir Path directory) {
    Thread runner = Thread.currentThread();
    Async.spawn(
        loop,
        () -> {
          Async.sleep(ofSeconds(2));
          Future<?> sent = Threads.inBackground(Executors.callable(runner::interrupt));
          while (!sent.isDone()) {
            Thread.onSpinWait();
          }
          Async.sleep(ofSeconds(1));
          note("went on");
        });
    loop.callLater(
        ofSeconds(1),
        () -> {
          try (FileChannel file =
              FileChannel.open(
                  directory.resolve("file"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            note(file.write(ByteBuffer.allocate(3)));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    loop.runUntilIdle();
    assertThat(Thread.interrupted()).isTrue();
    assertThat(log).containsExactly("3@1000");
  }

  /** The JDK does not mount a thread while its stack is being read. */
  @Test
  void aTaskLosesNoStepWhileAnotherThreadReadsItsStack() throws Exception {
    AtomicReference<Future<?>> reader = new AtomicReference<>();
    Task<Integer> task =
        Async.spawn(
            loop,
            () -> {
              Thread own = Thread.currentThread();
              reader.set(
                  Threads.inBackground(
                      () -> IntStream.range(0, 300).map(i -> own.getStackTrace().length).sum()));
              int yields = 0;
              do {
                Async.yieldNow();
                loop.callSoon(() -> log.add("turn"));
                yields++;
              } while (!reader.get().isDone() && yields < 200_000);
              return yields;
            });
    loop.runUntilIdle();
    reader.get().get();
    assertThat(log.size()).isEqualTo(task.resultNow());
  }

  @Test
  void aThreadThatATaskStartedKeepsNeitherItsResultNorItsLoop() throws Exception {
    assumeTrue(TaskThreads.VIRTUAL.isAvailable());
    CountDownLatch release = new CountDownLatch(1);
    try {
      leaveAThreadBehind(new FutureTask<>(() -> release.await(1, TimeUnit.MINUTES)))
          .forEach(Threads::assertCollected);
    } finally {
      release.countDown();
    }
  }

  private List<WeakReference<Object>> leaveAThreadBehind(Runnable lingering) throws Exception {
    try (EventLoop own = EventLoop.builder().taskThreads(threads).build()) {
      AtomicReference<Thread> thread = new AtomicReference<>();
      Object result =
          Async.run(
              own,
              () -> {
                thread.set(Thread.currentThread());
                Hazards.startVirtual(lingering);
                return new Object();
              });
      thread.get().join();
      return List.of(new WeakReference<>(result), new WeakReference<>(own));
    }
  }
}
