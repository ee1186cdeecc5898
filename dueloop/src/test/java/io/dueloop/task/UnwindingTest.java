package io.dueloop.task;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.internal.signal.ProcessExit;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.SentSignals;
import io.dueloop.testing.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Semaphore;
import java.util.logging.Logger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What becomes of the code around {@code Async.run} when the process stops. Where the grace period
 * is an hour, the JVM ends in time only if it does not wait for the bound.
 */
class UnwindingTest {
  private static ChildJvm ready(String program, String... flags) throws Exception {
    ChildJvm child = new ChildJvm("", List.of(flags), Program.class, program);
    child.awaitOutput("ready");
    return child;
  }

  private static List<String> terminate(String program, int status, String... flags)
      throws Exception {
    try (ChildJvm child = ready(program, flags)) {
      child.signal("TERM");
      return child.finish(status).lines().filter(line -> !line.equals("ready")).toList();
    }
  }

  @ParameterizedTest
  @CsvSource({"HUP, 129", "INT, 130", "TERM, 143"})
  void theCallerUnwindsWhileLoggingWorksAndThenTheHooksRun(String signal, int status)
      throws Exception {
    SentSignals.assumeNotIgnored();
    try (ChildJvm child = ready("resources")) {
      child.signal(signal);
      assertThat(child.finish(status).lines())
          .containsExactly("ready", "cleaned", "worker cleaned", "logged", "hook");
    }
  }

  @Test
  void withoutJdkUnsupportedTheCallerStillUnwinds() throws Exception {
    assertThat(terminate("resources", 143, "--limit-modules", "java.logging,jdk.jfr"))
        .containsSubsequence("cleaned", "worker cleaned");
  }

  @Test
  void eachFailureToCloseIsPrintedOnce() throws Exception {
    assertThat(String.join("\n", terminate("failures", 143)))
        .containsOnlyOnce("IOException: inner")
        .containsOnlyOnce("IOException: outer");
  }

  @Test
  void aRunInTheCallersFinallyIsNotCancelled() throws Exception {
    assertThat(terminate("again", 143)).containsExactly("cleaned", "second run ended", "hook");
  }

  @Test
  void aMainThatSwallowsTheCancellationEndsWithTheSignalsStatusDespiteOtherThreads()
      throws Exception {
    assertThat(terminate("swallows", 143)).containsExactly("cleaned", "returned", "hook");
  }

  @Test
  void runsOnPooledThreadsAllUnwind() throws Exception {
    assertThat(terminate("pools", 143))
        .containsExactlyInAnyOrder("cleaned", "cleaned", "closed", "closed", "hook")
        .endsWith("hook");
  }

  @Test
  void aCallerMayChooseItsOwnStatus() throws Exception {
    assertThat(terminate("exits", 3)).containsExactly("cleaned", "hook");
  }

  @Test
  void anExitOnAnotherThreadWaitsForTheCallerAndSoMayAHook() throws Exception {
    try (ChildJvm child = ready("otherExits")) {
      assertThat(child.finish(4).lines()).containsSubsequence("cleaned", "closed", "joined");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"between", "closing"})
  @Tag("slow")
  void aSignalOutsideARunLetsTheMainThreadUnwind(String program) throws Exception {
    assertThat(terminate(program, 143)).containsExactly("closed", "hook");
  }

  @Test
  @Tag("slow")
  void aMainThreadThatHasLeftItsRunsBehindDoesNotHoldTheExitUp() throws Exception {
    assertThat(terminate("after", 143)).containsExactly("hook");
  }

  @Test
  void aBlockedLoopIsAbandoned() throws Exception {
    assertThat(String.join("\n", terminate("blocked", 143)))
        .containsOnlyOnce("abandons")
        .endsWith("hook");
  }

  @Test
  @Tag("slow")
  void aCallerThatCarriesOnIsNamedAndItsLastRunCleansUp() throws Exception {
    assertThat(String.join("\n", terminate("carriesOn", 143)))
        .containsSubsequence("cleaned", "without waiting longer for thread 'main'", "cleaned");
  }

  @Test
  void whatNobodyClosesIsClosedAfterTheOtherHooks() throws Exception {
    assertThat(terminate("leftOpen", 143))
        .containsSubsequence("a hook used the service", "cleaned", "worker cleaned");
  }

  @Test
  void theProgramsOwnHandlerKeepsItsSignal() throws Exception {
    assertThat(terminate("ownHandler", 0)).containsExactly("handled", "hook");
  }

  @SuppressWarnings({"try", "FutureReturnValueIgnored"})
  static final class Program {
    private static final EventLoop.Builder PATIENT =
        EventLoop.builder().shutdownGrace(ofHours(1)).stallThreshold(ofHours(1));
    private static final Closeable SLOW = () -> slowly(() -> say("closed"));

    public static void main(String[] args) throws Throwable {
      System.setProperty("java.util.logging.SimpleFormatter.format", "%5$s%6$s%n");
      hook(() -> say("hook"));
      try {
        Program.class.getDeclaredMethod(args[0]).invoke(null);
      } catch (InvocationTargetException e) {
        throw e.getTargetException();
      }
    }

    static void resources() throws IOException {
      Logger log = Logger.getLogger("");
      assertThat(log.getHandlers()).isNotEmpty();
      try (Closeable pool = () -> slowly(() -> log.info("logged"));
          LoopGroup group = groupWithAWorker()) {
        Async.run(PATIENT, Program::serve);
      }
    }

    static void failures() throws IOException {
      try (Closeable outer = failing("outer")) {
        Async.run(
            PATIENT,
            () -> {
              try (Closeable inner = failing("inner")) {
                serve();
              }
            });
      }
    }

    static void again() {
      try {
        Async.run(PATIENT, Program::serve);
      } finally {
        Async.run(() -> Async.sleep(ofMillis(200)));
        say("second run ended");
      }
    }

    static void swallows() {
      new Thread(Program::blockForGood).start();
      Async.run(
          PATIENT,
          () -> {
            try {
              serve();
            } catch (CancelledError swallowed) {
              // Main returns as if nothing had happened.
            }
          });
      slowly(() -> say("returned"));
    }

    static void pools() throws InterruptedException {
      CountDownLatch running = new CountDownLatch(2);
      for (ExecutorService pool : List.of(Executors.newFixedThreadPool(1), new ForkJoinPool(1))) {
        pool.submit(
            () -> {
              try (Closeable resource = SLOW) {
                Async.run(PATIENT, () -> serveUntilCancelled(running::countDown, "cleaned"));
              }
              return null;
            });
      }
      running.await();
      say("ready");
    }

    static void exits() {
      try {
        Async.run(PATIENT, Program::serve);
      } finally {
        System.exit(3);
      }
    }

    static void otherExits() throws IOException {
      Thread main = Thread.currentThread();
      hook(
          () -> {
            Threads.waitUntil(() -> !main.isAlive());
            say("joined");
          });
      try (Closeable resource = SLOW) {
        Async.run(
            PATIENT,
            () -> {
              new Thread(() -> System.exit(4)).start();
              serve();
            });
      }
    }

    static void between() throws IOException {
      try (Closeable resource = SLOW) {
        Async.run(PATIENT, () -> {});
        awaitTheSignal();
        Async.run(PATIENT, () -> say("began"));
      }
    }

    static void closing() throws IOException {
      class LongClose implements Closeable {
        @Override
        public void close() {
          awaitTheSignal();
          Threads.block(1_300);
          say("closed");
        }
      }
      try (Closeable resource = new LongClose()) {
        Async.run(PATIENT, () -> {});
      }
    }

    static void after() {
      Async.run(PATIENT, () -> {});
      say("ready");
      blockForGood();
    }

    static void blocked() {
      Async.run(
          PATIENT.shutdownGrace(ofMillis(1)),
          () -> {
            say("ready");
            blockForGood();
          });
    }

    static void carriesOn() {
      while (true) {
        try {
          Async.run(() -> serve());
        } catch (CancelledError ignored) {
          // It starts over.
        }
      }
    }

    static void leftOpen() {
      groupWithAWorker();
      CountDownLatch running = new CountDownLatch(1);
      LoopService service =
          LoopService.start(PATIENT, () -> serveUntilCancelled(running::countDown, "cleaned"));
      Threads.waitUntil(() -> running.getCount() == 0);
      hook(() -> slowly(() -> service.loop().execute(() -> say("a hook used the service"))));
      say("ready");
    }

    static void ownHandler() throws Exception {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      CountDownLatch handled = new CountDownLatch(1);
      Object own =
          Proxy.newProxyInstance(
              Program.class.getClassLoader(),
              new Class<?>[] {handler},
              (proxy, method, arguments) -> {
                if (method.getName().equals("handle")) {
                  handled.countDown();
                }
                return "the program's handler";
              });
      signal
          .getMethod("handle", signal, handler)
          .invoke(null, signal.getConstructor(String.class).newInstance("TERM"), own);
      Async.run(
          () -> {
            say("ready");
            Async.toThread(() -> handled.await());
            say("handled");
          });
    }

    private static void awaitTheSignal() {
      say("ready");
      Threads.waitUntil(ProcessExit::isStopping);
    }

    private static LoopGroup groupWithAWorker() {
      LoopGroup group = LoopGroup.start(2, PATIENT);
      CountDownLatch running = new CountDownLatch(1);
      Async.submit(group.next(), () -> serveUntilCancelled(running::countDown, "worker cleaned"));
      Threads.waitUntil(() -> running.getCount() == 0);
      return group;
    }

    private static void serve() {
      serveUntilCancelled(() -> say("ready"), "cleaned");
    }

    private static void serveUntilCancelled(Runnable ready, String last) {
      try {
        ready.run();
        Async.sleep(Timeout.NEVER);
      } finally {
        Async.sleep(ofMillis(50));
        say(last);
      }
    }

    private static Closeable failing(String message) {
      return () -> {
        throw new IOException(message);
      };
    }

    /** Late enough to lose a race against the shutdown hooks. */
    private static void slowly(Runnable action) {
      Threads.block(200);
      action.run();
    }

    private static void blockForGood() {
      new Semaphore(0).acquireUninterruptibly();
    }

    private static void hook(Runnable action) {
      Runtime.getRuntime().addShutdownHook(new Thread(action));
    }

    private static void say(String line) {
      System.out.println(line);
    }
  }
}
