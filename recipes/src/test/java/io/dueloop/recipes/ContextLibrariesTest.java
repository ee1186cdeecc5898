package io.dueloop.recipes;

import static io.dueloop.recipes.Carrier.NONE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.net.Connection;
import io.dueloop.net.ConnectionHandler;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Body;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.testing.LoopFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The contexts of the real libraries follow work, each alone and all at once. */
@ParameterizedClass(name = "{0}, {1}")
@MethodSource("cases")
class ContextLibrariesTest {
  private static final Duration MOMENT = Duration.ofMillis(1);

  private final TaskThreads kind;
  private final Carrier carrier;
  private final List<String> seen = new CopyOnWriteArrayList<>();

  ContextLibrariesTest(TaskThreads kind, Supplier<Carrier> carrier) {
    this.kind = kind;
    this.carrier = carrier.get();
  }

  static Stream<Arguments> cases() {
    List<Named<Supplier<Carrier>>> each = new ArrayList<>();
    each.add(Named.of("MDC", Carrier.Mdc::new));
    each.add(Named.of("OpenTelemetry", Carrier.OpenTelemetry::new));
    each.add(Named.of("gRPC", Carrier.Grpc::new));
    if (Runtime.version().feature() >= 25) {
      each.add(Named.of("ScopedValue", Carrier.Scoped::new));
    }
    List<Supplier<Carrier>> all = each.stream().map(Named::getPayload).toList();
    each.add(Named.of("all", () -> new Carrier.All(all.stream().map(Supplier::get).toList())));
    return LoopFixture.kinds().stream()
        .flatMap(kind -> each.stream().map(carrier -> Arguments.of(kind, carrier)));
  }

  @AfterEach
  void nothingIsLeftOnTheLoopsThread() {
    try (carrier) {
      assertThat(carrier.seen()).isEqualTo(NONE);
    }
  }

  private void run(Action<Exception> main) throws Exception {
    Loops.run(carrier.builder().taskThreads(kind), main);
  }

  private <T> T in(String request, Callable<T> work) throws Exception {
    FutureTask<T> call = new FutureTask<>(work);
    carrier.in(request, call);
    return call.get();
  }

  private void note(String where) {
    seen.add(where + ": " + carrier.seen());
  }

  @Test
  void interleavedTasksAndTheirChildrenKeepTheContextOfTheirSpawn() throws Exception {
    run(
        () -> {
          List<Task<?>> tasks = new ArrayList<>();
          for (String request : List.of("a", "b")) {
            Action<Exception> body =
                () -> {
                  note("start");
                  Async.yieldNow();
                  Async.spawn(() -> note("child")).await();
                  note("end");
                };
            tasks.add(in(request, () -> Async.spawn(body)));
          }
          Async.gather(tasks);
          note("main");
        });
    assertThat(seen)
        .containsExactly(
            "start: a", "start: b", "child: a", "child: b", "end: a", "end: b", "main: none");
  }

  @Test
  void aCancelledTaskCleansUpInItsOwnContext() throws Exception {
    run(
        () -> {
          Action<Exception> body =
              () -> {
                try {
                  Async.sleep(Duration.ofHours(1));
                } finally {
                  note("clean-up");
                }
              };
          Task<?> task = in("a", () -> Async.spawn(body));
          Async.yieldNow();
          in("b", task::cancel);
          Awaitable.allSettled(List.of(task)).await();
        });
    assertThat(seen).containsExactly("clean-up: a");
  }

  @Test
  void callbacksAndTimersRunInTheContextThatSetThem() throws Exception {
    Loops.run(
        carrier.builder().taskThreads(kind).clock(new VirtualClock()),
        () -> {
          EventLoop loop = EventLoop.current();
          in("a", () -> loop.callSoon(() -> note("soon")));
          in("b", () -> loop.callLater(MOMENT, () -> note("later")));
          loop.callLater(Duration.ofMillis(2), () -> note("plain"));
          Handle beat = in("c", () -> loop.callEvery(Duration.ofMillis(10), () -> note("beat")));
          Async.sleep(Duration.ofMillis(25));
          beat.cancel();
        });
    assertThat(seen).containsExactly("soon: a", "later: b", "plain: none", "beat: c", "beat: c");
  }

  @Test
  void onDoneRunsInTheContextThatAddedIt() throws Exception {
    run(
        () -> {
          Promise<String> promise = new Promise<>();
          in("a", () -> promise.onDone(() -> note("done")));
          promise.onDone(() -> note("plain"));
          in("b", () -> promise.complete("value"));
          Async.yieldNow();
        });
    assertThat(seen).containsExactly("done: a", "plain: none");
  }

  @Test
  void toThreadTakesTheContextAlong() throws Exception {
    run(
        () -> {
          seen.add(in("a", () -> Async.toThread(carrier::seen)));
          seen.add(Async.toThread(carrier::seen));
        });
    assertThat(seen).containsExactly("a", NONE);
  }

  @Test
  void childrenThatShareAThreadEachSeeTheirOwnAndLeaveNothing() throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    Body<String, RuntimeException> onPool = () -> Async.toThread(pool, carrier::seen);
    try {
      run(
          () -> {
            Body<Void, Exception> parent =
                () -> {
                  Task<String> a = Async.spawn(() -> in("a", onPool::call));
                  Task<String> b = Async.spawn(() -> in("b", onPool::call));
                  seen.addAll(Async.gather(List.of(a, b)));
                  seen.add(carrier.seen());
                  return null;
                };
            in("parent", () -> Async.spawn(parent)).await();
            seen.add(onPool.call());
          });
      seen.add(pool.submit(carrier::seen).get());
    } finally {
      pool.shutdown();
    }
    assertThat(seen).containsExactly("a", "b", "parent", NONE, NONE);
  }

  @Test
  void submitAndTheExecutorViewTakeAnotherThreadsContext() throws Exception {
    try (EventLoop loop = carrier.builder().taskThreads(kind).build().start()) {
      ScheduledExecutorService view = loop.asScheduledExecutor();
      seen.add(in("a", () -> Async.submit(loop, carrier::seen)).get());
      seen.add(in("b", () -> view.submit(carrier::seen)).get());
      seen.add(in("c", () -> view.schedule(carrier::seen, 1, MILLISECONDS)).get());
      seen.add(in("d", () -> CompletableFuture.supplyAsync(carrier::seen, view)).get());
      seen.add(in("e", () -> CompletableFuture.supplyAsync(carrier::seen, loop)).get());
      seen.add(view.submit(carrier::seen).get());
    }
    assertThat(seen).containsExactly("a", "b", "c", "d", "e", NONE);
  }

  @Test
  void aServersHandlersRunInTheContextOfListen() throws Exception {
    run(
        () -> {
          ConnectionHandler handler = peer -> peer.write(carrier.seen() + "\n");
          try (Server server = in("listener", () -> Net.listen(Loops.ANY_PORT, handler))) {
            for (String client : List.of("a", "b")) {
              try (Connection connection = in(client, () -> Net.connect(server.address()))) {
                seen.add(connection.readLine());
              }
            }
          }
        });
    assertThat(seen).containsExactly("listener", "listener");
  }
}
