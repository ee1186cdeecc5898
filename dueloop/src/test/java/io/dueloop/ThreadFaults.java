package io.dueloop;

import static java.time.Duration.ofMillis;

import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** The programs of {@link ThreadFaultTest}. */
final class ThreadFaults {
  private static final ThreadLocal<Object> INHERITED = new InheritableThreadLocal<>();
  private static volatile Object[] ballast;
  private static volatile boolean full;

  private ThreadFaults() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "heap" -> fillTheHeapOnEachThread(TaskThreads.valueOf(args[1]));
      case "starter" -> startSharedThreads();
      default -> printTheKind();
    }
  }

  private static EventLoop.Builder watched(TaskThreads threads, Consumer<Stall> stalls) {
    return EventLoop.builder()
        .taskThreads(threads)
        .stallThreshold(ofMillis(100))
        .observer(
            new LoopObserver() {
              @Override
              public void stallStarted(Stall stall) {
                stalls.accept(stall);
              }
            });
  }

  private static void printTheKind() {
    System.out.println(
        Async.run(
            () -> {
              Async.sleep(ofMillis(1));
              return EventLoop.current().taskThreads();
            }));
  }

  /** Throws with no heap left at all. */
  private static void fillTheHeap() {
    for (int size = 1 << 16; ; ) {
      try {
        Object[] more = new Object[size];
        more[0] = ballast;
        ballast = more;
      } catch (OutOfMemoryError e) {
        if (size == 1) {
          full = true;
          throw e;
        }
        size /= 16;
      }
    }
  }

  private static Body<String, RuntimeException> returnWithTheHeapFull(
      String result, EventLoop loop) {
    return () -> {
      Duration idle = loop.stats().idleTime();
      Threads.waitUntil(() -> !loop.stats().idleTime().equals(idle)); // It then needs no heap.
      fillTheHeapAndReturn();
      return result;
    };
  }

  private static void emptyTheHeapWheneverItIsFull() {
    while (true) {
      Threads.block(10);
      if (full) {
        Threads.block(300);
        full = false;
        ballast = null;
      }
    }
  }

  private static void printFailure(String who, Runnable attempt) {
    try {
      attempt.run();
    } catch (OutOfMemoryError e) {
      awaitEmptying();
      System.out.println(who + ": OutOfMemoryError");
    }
  }

  private static void fillTheHeapOnEachThread(TaskThreads threads) throws Exception {
    Threads.block(1);
    Thread emptier = new Thread(ThreadFaults::emptyTheHeapWheneverItIsFull);
    emptier.setDaemon(true);
    emptier.start();
    AtomicBoolean stalled = new AtomicBoolean();
    List<LoopFailure> heard = new CopyOnWriteArrayList<>();
    EventLoop.Builder builder =
        watched(threads, stall -> stalled.set(true)).exceptionHandler(heard::add);
    try (EventLoop loop = builder.build()) {
      printFailure("task", () -> Async.run(loop, ThreadFaults::fillTheHeap));
      printFailure(
          "worker", () -> Async.run(loop, () -> Async.toThread(ThreadFaults::fillTheHeap)));

      System.out.println(
          Async.run(loop, () -> Async.toThread(returnWithTheHeapFull("returned", loop))));

      closeWithTheHeapFull(builder);
      endATaskWithTheHeapFull(builder);

      EventLoop started = builder.build().start();
      Thread thread = CompletableFuture.supplyAsync(Thread::currentThread, started).get();
      heard.clear();
      started.execute(ThreadFaults::fillTheHeap);
      thread.join();
      System.out.println(
          "started: "
              + (started.isClosed() ? "closed" : "open")
              + " after "
              + heard.get(0).error().getClass().getSimpleName());

      System.out.println(Async.run(loop, () -> Async.toThread(() -> "worker works")));
      stalled.set(false);
      Async.run(loop, () -> Threads.waitUntil(stalled::get));
      System.out.println("watchdog works");
    }
  }

  private static void closeWithTheHeapFull(EventLoop.Builder builder) {
    EventLoop loop = builder.build();
    Async.spawn(loop, () -> Async.sleepUntil(Long.MAX_VALUE));
    loop.runUntilIdle();
    fillTheHeapAndReturn();
    loop.close();
    awaitEmptying();
    System.out.println("closed: " + loop.isClosed());
  }

  /** The body returns, and the library's own steps after it may find no heap. */
  private static void endATaskWithTheHeapFull(EventLoop.Builder builder) throws Exception {
    try (EventLoop loop = builder.build()) {
      Async.run(loop, () -> Async.spawn(ThreadFaults::fillTheHeapAndReturn).await());
    } catch (OutOfMemoryError allowed) {
      // Returning and throwing are both right. Hanging is not.
    }
    awaitEmptying();
    System.out.println("run ended");
  }

  private static void fillTheHeapAndReturn() {
    try {
      fillTheHeap();
    } catch (OutOfMemoryError expected) {
      // The work succeeds all the same.
    }
  }

  private static void awaitEmptying() {
    while (ballast != null) {
      Threads.block(10);
    }
  }

  private static void startSharedThreads() throws Exception {
    WeakReference<?> first = callAsAGuest("first");
    callAsAGuest("second");
    System.out.println(
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("dueloop-w"))
            .map(
                thread ->
                    "group %s, priority %d, system loader %b"
                        .formatted(
                            thread.getThreadGroup().getName(),
                            thread.getPriority(),
                            thread.getContextClassLoader() == ClassLoader.getSystemClassLoader()))
            .distinct()
            .toList());
    Threads.waitUntil(
        () -> {
          System.gc();
          return first.get() == null;
        });
    System.out.println("loader collected");
  }

  /** From a thread with a loader, a thread local, a group and a priority of its own. */
  @SuppressWarnings("ThreadPriorityCheck")
  private static WeakReference<?> callAsAGuest(String name) throws Exception {
    ClassLoader loader = new URLClassLoader(new URL[0]);
    FutureTask<ClassLoader> call =
        new FutureTask<>(
            () -> {
              INHERITED.set(loader);
              return Async.run(
                  () -> Async.toThread(() -> Thread.currentThread().getContextClassLoader()));
            });
    Thread guest = new Thread(new ThreadGroup(name), call);
    guest.setContextClassLoader(loader);
    guest.setPriority(Thread.MIN_PRIORITY);
    guest.start();
    guest.join();
    System.out.println(name + " caller's loader: " + (call.get() == loader));
    return new WeakReference<>(loader);
  }
}
