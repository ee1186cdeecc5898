package io.dueloop;

import static java.time.Duration.ofMillis;

import io.dueloop.task.Async;
import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.FutureTask;

/** The programs of {@link ThreadFaultTest}. */
final class ThreadFaults {
  private static final ThreadLocal<Object> INHERITED = new InheritableThreadLocal<>();

  private ThreadFaults() {}

  public static void main(String[] args) throws Exception {
    switch (args[0]) {
      case "starter" -> startSharedThreads();
      default -> printTheKind();
    }
  }

  private static void printTheKind() {
    System.out.println(
        Async.run(
            () -> {
              Async.sleep(ofMillis(1));
              return EventLoop.current().taskThreads();
            }));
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
