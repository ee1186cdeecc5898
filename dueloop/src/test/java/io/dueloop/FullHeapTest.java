package io.dueloop;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.task.Async;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case has a JVM of its own, so that most code runs for the first time in the full heap. */
@Tag("slow")
class FullHeapTest {
  /** Where the heap fills. */
  enum Place {
    TASK,
    STALLED_TASK,
    WORKER,
    OWN_THREAD
  }

  static Stream<Arguments> cases() {
    return LoopFixture.kinds().stream()
        .flatMap(threads -> Stream.of(Place.values()).map(place -> Arguments.of(threads, place)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void aFullHeapHangsNoRunAndLeavesTheSharedThreadsWorking(TaskThreads threads, Place place)
      throws Exception {
    List<String> flags = List.of("-Xmx8m", "-XX:+UseSerialGC");
    try (ChildJvm child = new ChildJvm("", flags, Program.class, threads, place)) {
      assertThat(child.finish(0).lines())
          .containsSubsequence("ended by a full heap: true", "worker works", "watchdog works");
    }
  }

  @SuppressWarnings("StaticAssignmentOfThrowable") // Noting the error must take no heap.
  static final class Program {
    private static volatile Object[] ballast;
    private static volatile boolean full;
    private static volatile Throwable ending;

    public static void main(String[] args) throws Exception {
      TaskThreads threads = TaskThreads.valueOf(args[0]);
      Place place = Place.valueOf(args[1]);
      Threads.block(1); // Its first use takes heap.
      EventLoop first = watched(threads).shutdownGrace(ofMillis(100)).build();
      try {
        runOutOfHeap(first, place);
      } catch (VirtualMachineError error) {
        ending = error;
      }
      try {
        first.close();
      } catch (VirtualMachineError allowed) {
        // Returning and throwing are both right. Hanging is not.
      }
      ballast = null;
      System.out.println("ended by a full heap: " + isForWantOfHeap(ending));

      AtomicBoolean stalled = new AtomicBoolean();
      LoopObserver observer =
          new LoopObserver() {
            @Override
            public void stallStarted(Stall stall) {
              stalled.set(stall.toString().contains("main"));
            }
          };
      try (EventLoop loop = watched(threads).observer(observer).build()) {
        System.out.println(Async.run(loop, () -> Async.toThread(() -> "worker works")));
        Async.run(loop, () -> Threads.waitUntil(stalled::get));
        System.out.println("watchdog works");
      }
    }

    private static EventLoop.Builder watched(TaskThreads threads) {
      return EventLoop.builder().taskThreads(threads).stallThreshold(ofMillis(100));
    }

    private static void runOutOfHeap(EventLoop loop, Place place) throws Exception {
      switch (place) {
        case TASK -> Async.run(loop, () -> Async.spawn(Program::fillTheHeap).await());
        case STALLED_TASK -> Async.run(loop, Program::fillTheHeapAndStall);
        case WORKER -> {
          // A worker needs room to hand back its error, so the heap is full only for a while.
          new Thread(Program::emptyTheHeapOnceItIsFull).start();
          Async.run(loop, () -> Async.toThread(() -> fillTheHeapOnceIdle(loop)));
        }
        case OWN_THREAD -> {
          Thread thread = CompletableFuture.supplyAsync(Thread::currentThread, loop.start()).get();
          thread.setUncaughtExceptionHandler((ended, error) -> ending = error);
          thread.join(1); // Its first use takes heap.
          loop.execute(Program::fillTheHeap);
          thread.join();
          ballast = null;
        }
      }
    }

    /** Throws with no heap left at all. */
    private static void fillTheHeap() {
      for (int size = 1 << 16; ; ) {
        try {
          Object[] more = new Object[size];
          more[0] = ballast;
          ballast = more;
        } catch (OutOfMemoryError error) {
          if (size == 1) {
            full = true;
            throw error;
          }
          size /= 16;
        }
      }
    }

    /** Else the loop could be the first to run out, and its run end while this goes on filling. */
    private static void fillTheHeapOnceIdle(EventLoop loop) throws Exception {
      Thread thread = CompletableFuture.supplyAsync(Thread::currentThread, loop).get();
      Threads.waitUntil(() -> thread.getState() == Thread.State.TIMED_WAITING);
      fillTheHeap();
    }

    private static void fillTheHeapAndStall() {
      spin(0); // Its first use takes heap.
      try {
        fillTheHeap();
      } finally {
        spin(400);
      }
    }

    /** A virtual thread takes heap to sleep. */
    private static void spin(long millis) {
      long since = System.nanoTime();
      while (System.nanoTime() - since < millis * 1_000_000) {}
    }

    private static void emptyTheHeapOnceItIsFull() {
      while (!full) {
        Threads.block(10);
      }
      Threads.block(300);
      ballast = null;
    }

    private static boolean isForWantOfHeap(Throwable error) {
      return error instanceof OutOfMemoryError
          || (error != null && isForWantOfHeap(error.getCause()));
    }
  }
}
