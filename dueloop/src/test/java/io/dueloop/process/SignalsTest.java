package io.dueloop.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TaskThreads;
import io.dueloop.internal.wait.Awaits;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnFastestKind;
import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

@OnFastestKind
class SignalsTest extends LoopFixture {
  SignalsTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void aSignalThatCannotBeHandledIsRefusedByName() throws Exception {
    inTask(
        () -> {
          for (String name :
              List.of("KILL", "SIGSTOP", "QUIT", "SEGV", "USR2", "PIPE", "BUS", "sigNope", "9")) {
            assertThatIllegalArgumentException()
                .isThrownBy(() -> Signals.on(loop, name, () -> {}))
                .withMessageContaining(name);
            assertThatIllegalArgumentException()
                .isThrownBy(() -> Signals.await("WINCH", name))
                .withMessageContaining(name);
          }
          assertThatIllegalArgumentException().isThrownBy(Signals::await);
        });
    loop.runUntilIdle();
  }

  @Test
  void misuseIsRefused() {
    assertThatIllegalStateException().isThrownBy(() -> Signals.await("WINCH"));
    assertThatThrownBy(Threads.inBackground(() -> Signals.on(loop, "WINCH", () -> {}))::get)
        .hasCauseInstanceOf(IllegalStateException.class);
    loop.close();
    assertThatThrownBy(() -> Signals.on(loop, "WINCH", () -> {}))
        .isInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void anAwaitThatIsCancelledInAnyIterationLeavesTheLoopIdle() {
    for (int iterations = 0; iterations < 4; iterations++) {
      Task<String> waiting = Async.spawn(loop, () -> Signals.await("WINCH", "winch"));
      for (int i = 0; i < iterations; i++) {
        loop.runOnce();
      }
      waiting.cancel();
      loop.runUntilIdle();
      assertThat(waiting.isCancelled()).isTrue();
    }
  }

  @Test
  void aClosedLoopIsLetGo() {
    EventLoop other = EventLoop.create();
    Handle handle = Signals.on(other, "WINCH", () -> {});
    other.close();
    assertThat(handle.isCancelled()).isTrue();
    assertThat(handle.cancel()).isFalse();
    WeakReference<EventLoop> gone = new WeakReference<>(other);
    other = null;
    handle = null;
    Threads.assertCollected(gone);
  }

  @Test
  void handlersComeAndGoAndWithNoneLeftSigtermEndsTheJvmThroughTheCleanUp() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(), Program.class, threads)) {
      child.awaitOutput("send 0");
      child.signal("USR1");
      for (int round = 1; round <= 6; round++) {
        child.awaitOutput("send " + round);
        child.signal("TERM");
      }
      assertThat(child.finish(143).lines().filter(line -> !line.startsWith("send")))
          .containsExactly(
              "not idle until USR1",
              "A in a",
              "B in b",
              "B in b",
              "A in a",
              "A in a",
              "Uncaught exception in a lambda in " + Program.class.getName() + " on loop 'main'",
              "A in a",
              "cleaned up");
    }
  }

  @Test
  void aSignalBetweenTwoAwaitsIsKeptForEachTaskButTermEndsTheJvmAgain() throws Exception {
    try (ChildJvm child = new ChildJvm("", List.of(), Awaiting.class, threads)) {
      List<String> signals = List.of("USR1", "USR1", "USR1", "TERM", "TERM");
      for (int i = 0; i < signals.size(); i++) {
        child.awaitOutput("send " + i);
        child.signal(signals.get(i));
      }
      assertThat(child.finish(143).lines().filter(line -> !line.startsWith("send")))
          .containsExactly(
              "first USR1", "kept USR1", "a new task gets USR1", "so does main: USR1", "last TERM");
    }
  }

  static final class Awaiting {
    public static void main(String[] args) {
      Async.run(EventLoop.builder().taskThreads(TaskThreads.valueOf(args[0])), Awaiting::run);
    }

    private static void run() {
      askFor(0);
      System.out.println("first " + Signals.await("USR1"));
      letArrive(1);
      System.out.println("kept " + Signals.await("USR1"));
      letArrive(2);
      Task<String> other = Async.spawn(() -> Signals.await("USR1"));
      Awaits.awaitUnchecked(other);
      System.out.println("a new task gets " + other.resultNow());
      System.out.println("so does main: " + Signals.await("USR1"));
      askFor(3);
      System.out.println("last " + Signals.await("USR1", "TERM"));
      askFor(4);
      Async.sleep(Duration.ofHours(1));
    }

    private static void askFor(int signal) {
      EventLoop.current().callSoon(() -> System.out.println("send " + signal));
    }

    private static void letArrive(int signal) {
      Promise<Boolean> arrived = new Promise<>(EventLoop.current());
      Handle handle = Signals.on(EventLoop.current(), "USR1", () -> arrived.complete(true));
      askFor(signal);
      Awaits.awaitUnchecked(arrived);
      handle.cancel();
    }
  }

  static final class Program {
    private static final ThreadLocal<String> CONTEXT = new ThreadLocal<>();
    private static final Semaphore HEARD = new Semaphore(0);
    private static int round;

    public static void main(String[] args) throws Exception {
      EventLoop.Builder builder =
          EventLoop.builder()
              .name("main")
              .taskThreads(TaskThreads.valueOf(args[0]))
              .propagate(Program::capture)
              .stallThreshold(Duration.ofHours(1))
              .exceptionHandler(failure -> hear(failure.message()));
      try (EventLoop loop = builder.build()) {
        Task<String> waiting = Async.spawn(loop, () -> Signals.await("term", "SigUsr1"));
        loop.callSoon(() -> System.out.println("send 0"));
        loop.runUntilIdle();
        System.out.println("not idle until " + waiting.resultNow());
      }
      Async.run(builder, Program::takeTurns);
    }

    private static void takeTurns() throws Exception {
      EventLoop loop = EventLoop.current();
      Handle a = listen(loop, "A");
      Handle b = listen(loop, "B");
      expect(2);
      a.cancel();
      expect(1);
      a = listen(loop, "A");
      b.cancel();
      expect(1);
      Async.toThread(
          () -> {
            try (EventLoop other = EventLoop.create()) {
              listen(other, "B");
            }
          });
      Handle throwing =
          Signals.on(
              loop,
              "TERM",
              () -> {
                throw new AssertionError();
              });
      expect(2);
      throwing.cancel();
      expect(1);
      a.cancel();
      try {
        expect(1);
      } finally {
        Async.yieldNow();
        System.out.println("cleaned up");
      }
    }

    private static Handle listen(EventLoop loop, String name) {
      CONTEXT.set(name.equals("A") ? "a" : "b");
      return Signals.on(loop, "sigterm", () -> hear(name + " in " + CONTEXT.get()));
    }

    private static void hear(String line) {
      System.out.println(line);
      HEARD.release();
    }

    private static void expect(int calls) throws InterruptedException {
      System.out.println("send " + ++round);
      Async.toThread(() -> HEARD.acquire(calls));
    }

    private static Runnable capture(Runnable work) {
      String captured = CONTEXT.get();
      return () -> {
        String before = CONTEXT.get();
        CONTEXT.set(captured);
        try {
          work.run();
        } finally {
          CONTEXT.set(before);
        }
      };
    }
  }
}
