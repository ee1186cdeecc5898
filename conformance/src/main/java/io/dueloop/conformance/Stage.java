package io.dueloop.conformance;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.sync.AsyncCondition;
import io.dueloop.sync.AsyncLock;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Promise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** What the ops of one program share: the loop, the names that they bind, and the trace. */
final class Stage {
  record Condition(AsyncLock lock, AsyncCondition condition) {}

  final VirtualClock clock = new VirtualClock();
  final EventLoop loop;
  final SortedMap<String, Object> names = new TreeMap<>();
  private final List<Entry> trace = new ArrayList<>();
  private boolean ended;

  Stage(TaskThreads threads) {
    loop =
        EventLoop.builder()
            .clock(clock)
            .taskThreads(threads)
            .exceptionHandler(this::handle)
            .build();
  }

  void bind(String name, Object thing) {
    if (names.putIfAbsent(name, thing) != null) {
      throw new IllegalArgumentException(name + " is bound twice");
    }
  }

  <T> T get(String name, Class<T> type) {
    Object thing = names.get(name);
    if (thing == null) {
      throw new IllegalArgumentException(name + " is not bound");
    }
    return type.cast(thing);
  }

  /** What the op's first operand names. */
  <T> T target(Op op, Class<T> type) {
    return get(op.text(1), type);
  }

  @SuppressWarnings("unchecked")
  Promise<Object> promise(Op op) {
    return target(op, Promise.class);
  }

  @SuppressWarnings("unchecked")
  AsyncQueue<Object> queue(Op op) {
    return target(op, AsyncQueue.class);
  }

  Awaitable<?> future(String name) {
    return get(name, Awaitable.class);
  }

  List<Awaitable<?>> futures(List<String> names) {
    return names.stream().<Awaitable<?>>map(this::future).toList();
  }

  void report(String actor, Op op, @Nullable Object outcome) {
    log(
        actor,
        op.startsWithName() ? op.name() + " " + op.text(1) : op.name(),
        Outcomes.show(outcome));
  }

  void log(String... words) {
    if (!ended) {
      trace.add(new Entry(TimeUnit.NANOSECONDS.toMillis(loop.time()), String.join(" ", words)));
    }
  }

  private void handle(LoopFailure failure) {
    if (failure.message().startsWith("Uncaught exception")) {
      log("handler", Outcomes.show(failure.error()));
    }
  }

  /** Whether the trace is complete, so that what happens as the loop closes is off the record. */
  boolean hasEnded() {
    return ended;
  }

  List<Entry> end() {
    ended = true;
    loop.close(Duration.ZERO);
    return trace;
  }
}
