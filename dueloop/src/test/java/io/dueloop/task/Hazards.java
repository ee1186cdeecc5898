package io.dueloop.task;

import static java.time.Duration.ofMillis;

import io.dueloop.EventLoop;
import io.dueloop.LoopObserver;
import io.dueloop.TaskThreads;
import io.dueloop.testing.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

/** Programs that would crash or hang a JVM without the guards of task threads. */
final class Hazards {
  private Hazards() {}

  public static void main(String[] args) throws Exception {
    try (EventLoop loop =
        EventLoop.builder()
            .taskThreads(TaskThreads.valueOf(args[1]))
            .observer(new LoopObserver() {})
            .build()) {
      switch (args[0]) {
        case "monitor" -> runInsideAMonitor(loop);
        case "pinned" -> awaitWhilePinned(loop);
        case "inherited" -> startThreadsInATask(loop);
        case "timed-park" -> blockForATime(loop);
        case "no-thread" -> runOutOfThreads(loop);
        default -> runOnAVirtualThread(loop);
      }
    }
  }

  private static Task<Integer> count(EventLoop loop, int steps) {
    return Async.spawn(
        loop,
        () -> {
          Object own = new Object();
          int count = 0;
          while (count < steps) {
            synchronized (own) {
              count++;
            }
            Async.yieldNow();
          }
          return count;
        });
  }

  private static void runInsideAMonitor(EventLoop loop) {
    Task<Integer> task = count(loop, 5_000);
    while (!task.isDone()) {
      synchronized (Hazards.class) {
        loop.runOnce();
      }
      loop.runOnce();
    }
    System.out.println(task.resultNow());
  }

  private static void blockForATime(EventLoop loop) throws InterruptedException {
    Async.run(loop, () -> Thread.sleep(20));
    System.out.println("slept");
  }

  private static final class Initializer {
    static final String OUTCOME = sleepBriefly();
  }

  private static String sleepBriefly() {
    try {
      Async.sleep(ofMillis(1));
      return "slept";
    } catch (IllegalStateException e) {
      return e.getMessage().contains("pinned") ? "refused" : e.toString();
    }
  }

  private static void awaitWhilePinned(EventLoop loop) {
    Async.run(
        loop,
        () -> {
          System.out.println(Initializer.OUTCOME);
          synchronized (Hazards.class) {
            System.out.println(sleepBriefly());
          }
          System.out.println(sleepBriefly());
        });
  }

  /** The task is the first in the JVM to block on a socket, and its child outlives the loop. */
  private static void startThreadsInATask(EventLoop loop) throws Exception {
    CountDownLatch closed = new CountDownLatch(1);
    FutureTask<Integer> child =
        new FutureTask<>(
            () -> {
              closed.await();
              return blockOnASocket();
            });
    Async.run(
        loop,
        () -> {
          System.out.println(blockOnASocket());
          startVirtual(child);
        });
    loop.close();
    closed.countDown();
    System.out.println(child.get());
  }

  private static int blockOnASocket() throws IOException {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Threads.inBackground(
          () -> {
            Threads.block(50);
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
              client.getOutputStream().write(42);
            }
            return null;
          });
      try (Socket accepted = server.accept()) {
        return accepted.getInputStream().read();
      }
    }
  }

  static void startVirtual(Runnable body) throws ReflectiveOperationException {
    Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body);
  }

  private static void runOutOfThreads(EventLoop loop) throws Exception {
    Async.run(
        loop,
        () -> {
          List<Task<?>> tasks = new ArrayList<>();
          for (int i = 0; i < 100; i++) {
            tasks.add(Async.spawn(() -> Async.sleep(ofMillis(500))));
          }
          Awaitable.allSettled(tasks).await();
          Set<String> outcomes = new TreeSet<>();
          for (Task<?> task : tasks) {
            try {
              task.await();
              outcomes.add("slept");
            } catch (OutOfMemoryError e) {
              outcomes.add("no thread");
            }
          }
          System.out.println(outcomes);
        });
  }

  private static void runOnAVirtualThread(EventLoop loop) throws Exception {
    Task<Integer> task = count(loop, 1_000);
    loop.runOnce();
    FutureTask<Boolean> run = new FutureTask<>(loop::runUntilIdle, true);
    startVirtual(run);
    run.get();
    System.out.println(Async.run(loop, task::await));
  }
}
