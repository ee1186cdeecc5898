package io.dueloop.bench.tasks;

import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.PlainJava;
import io.dueloop.bench.harness.PlainJava.Sizes;
import io.dueloop.bench.harness.Workload;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.sync.AsyncStream;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Tasks that work together, beside virtual threads that do. */
public final class CompositionWorkloads {
  /** How many tasks, permits or items a round handles. */
  private static final int ROUND = 3_000;

  private static final int PERMITS = 4;
  private static final Duration LOSING_TIME = Duration.ofMinutes(1);
  private static final Duration NAP = Duration.ofMillis(1);
  private static final ExecutorService THREADS = Executors.newVirtualThreadPerTaskExecutor();

  /** Stands for the thread of a library that answers with futures. */
  private static final ExecutorService LIBRARY = Executors.newSingleThreadExecutor();

  private CompositionWorkloads() {}

  public static List<Workload> all() {
    return List.of(
        PlainJava.inTask(
            "group",
            "A TaskGroup of children that return at once, against starting and joining threads",
            new Sizes(3, "a group of 3", 1_000, "a group of 1,000"),
            CompositionWorkloads::group,
            CompositionWorkloads::startAndJoin),
        PlainJava.inTask(
            "race",
            "A race that the last runner wins while the others wait, against invokeAny",
            new Sizes(2, "a race of 2", 50, "a race of 50"),
            CompositionWorkloads::race,
            CompositionWorkloads::invokeAny),
        PlainJava.inTask(
            "semaphore",
            "Tasks that yield while they hold one of 4 permits",
            new Sizes(100, "a permit among 100 tasks", 1_000, "a permit among 1,000"),
            CompositionWorkloads::asyncSemaphore,
            CompositionWorkloads::jdkSemaphore),
        PlainJava.inTask(
            "generator",
            "A generator's item, against a thread that fills a queue of one place",
            new Sizes(10, "an item of 10", ROUND, "an item of 3,000"),
            CompositionWorkloads::generator,
            CompositionWorkloads::producer),
        PlainJava.inTask(
            "gather",
            "Gather tasks that each sleep for a millisecond, against invokeAll",
            new Sizes(5, "a task of 5", ROUND, "a task of 3,000"),
            CompositionWorkloads::gather,
            CompositionWorkloads::invokeAll),
        PlainJava.inTask(
            "await-future",
            "Await CompletableFutures that a thread completes, against get",
            new Sizes(1, "a future, one at a time", 100, "a future of 100"),
            size -> awaitFutures(size, Async::await),
            size -> awaitFutures(size, CompletableFuture::get)));
  }

  private static long group(int children) {
    AtomicInteger ran = new AtomicInteger();
    for (int round = 0; round < ROUND / children; round++) {
      TaskGroup.run(
          group -> {
            for (int i = 0; i < children; i++) {
              group.spawn(ran::incrementAndGet);
            }
          });
    }
    Meter.check(ran.get() == ROUND, "a child did not run");
    return ROUND / children;
  }

  private static long startAndJoin(int children) throws InterruptedException {
    AtomicInteger ran = new AtomicInteger();
    for (int round = 0; round < ROUND / children; round++) {
      onThreads(children, ran::incrementAndGet);
    }
    Meter.check(ran.get() == ROUND, "a thread did not run");
    return ROUND / children;
  }

  private static void onThreads(int count, Runnable body) throws InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(Thread.startVirtualThread(body));
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private static long race(int runners) throws Exception {
    Body<Integer, ?> loser =
        () -> {
          Async.sleep(LOSING_TIME);
          return 0;
        };
    List<Body<Integer, ?>> bodies = new ArrayList<>(Collections.nCopies(runners - 1, loser));
    bodies.add(() -> 1);
    long won = 0;
    for (int round = 0; round < ROUND / runners; round++) {
      won += Async.race(bodies);
    }
    return won;
  }

  private static long invokeAny(int runners) throws Exception {
    Callable<Integer> loser =
        () -> {
          Thread.sleep(LOSING_TIME);
          return 0;
        };
    List<Callable<Integer>> bodies = new ArrayList<>(Collections.nCopies(runners - 1, loser));
    bodies.add(() -> 1);
    long won = 0;
    for (int round = 0; round < ROUND / runners; round++) {
      won += THREADS.invokeAny(bodies);
    }
    return won;
  }

  private static long asyncSemaphore(int tasks) {
    AsyncSemaphore semaphore = new AsyncSemaphore(PERMITS);
    AtomicInteger held = new AtomicInteger();
    TaskGroup.run(
        group -> {
          for (int i = 0; i < tasks; i++) {
            group.spawn(
                () -> {
                  for (int turn = 0; turn < ROUND / tasks; turn++) {
                    semaphore.withPermit(Async::yieldNow);
                    held.incrementAndGet();
                  }
                });
          }
        });
    return held.get();
  }

  /** It is fair, as ours is. */
  private static long jdkSemaphore(int tasks) throws InterruptedException {
    Semaphore semaphore = new Semaphore(PERMITS, true);
    AtomicInteger held = new AtomicInteger();
    onThreads(
        tasks,
        () -> {
          for (int turn = 0; turn < ROUND / tasks; turn++) {
            semaphore.acquireUninterruptibly();
            Thread.yield();
            semaphore.release();
            held.incrementAndGet();
          }
        });
    return held.get();
  }

  private static long generator(int items) throws Exception {
    long seen = 0;
    for (int round = 0; round < ROUND / items; round++) {
      try (AsyncStream<Integer> stream =
          AsyncStream.generate(
              emit -> {
                for (int i = 0; i < items; i++) {
                  emit.accept(1);
                }
              })) {
        for (Integer item; (item = stream.next()) != null; ) {
          seen += item;
        }
      }
    }
    return seen;
  }

  private static long gather(int tasks) throws Exception {
    List<Task<Integer>> parts = new ArrayList<>();
    for (int i = 0; i < tasks; i++) {
      parts.add(
          Async.spawn(
              () -> {
                Async.sleep(NAP);
                return 1;
              }));
    }
    return Async.gather(parts).stream().mapToInt(one -> one).sum();
  }

  private static long invokeAll(int tasks) throws Exception {
    Callable<Integer> part =
        () -> {
          Thread.sleep(NAP);
          return 1;
        };
    long sum = 0;
    for (Future<Integer> result : THREADS.invokeAll(Collections.nCopies(tasks, part))) {
      sum += result.get();
    }
    return sum;
  }

  private interface Wait {
    Integer on(CompletableFuture<Integer> future) throws Exception;
  }

  private static long awaitFutures(int inFlight, Wait wait) throws Exception {
    long sum = 0;
    for (int round = 0; round < 300 / inFlight; round++) {
      List<CompletableFuture<Integer>> futures = new ArrayList<>();
      for (int i = 0; i < inFlight; i++) {
        futures.add(CompletableFuture.supplyAsync(() -> 1, LIBRARY));
      }
      for (CompletableFuture<Integer> future : futures) {
        sum += wait.on(future);
      }
    }
    return sum;
  }

  private static long producer(int items) throws Exception {
    long seen = 0;
    for (int round = 0; round < ROUND / items; round++) {
      BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(1);
      THREADS.submit(
          () -> {
            for (int i = 0; i < items; i++) {
              queue.put(1);
            }
            return items;
          });
      for (int i = 0; i < items; i++) {
        seen += queue.take();
      }
    }
    return seen;
  }
}
