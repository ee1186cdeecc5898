package io.dueloop.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A loop in virtual time, with a log of events. A failure that no test took fails the test. */
public abstract class LoopFixture {
  protected final VirtualClock clock = new VirtualClock();
  protected final List<String> log = Collections.synchronizedList(new ArrayList<>());
  private final List<LoopFailure> failures = new CopyOnWriteArrayList<>();
  private final List<EventLoop> loops = new ArrayList<>();
  protected final TaskThreads threads;
  protected final EventLoop loop;

  protected LoopFixture() {
    this(kinds().get(0));
  }

  @SuppressWarnings("this-escape")
  protected LoopFixture(TaskThreads threads) {
    this.threads = threads;
    loop = build(EventLoop.builder().clock(clock));
  }

  /** The kinds of task thread that this JVM offers, fastest first. */
  public static List<TaskThreads> kinds() {
    return Stream.of(TaskThreads.values()).filter(TaskThreads::isAvailable).toList();
  }

  /** The kinds for {@link OnFastestKind}. */
  public static List<TaskThreads> fastestKindUnlessSlow() {
    return Boolean.getBoolean("slow") ? kinds() : kinds().subList(0, 1);
  }

  /** Runs the body as the main task of the loop in virtual time. */
  protected final void inTask(Action<Exception> body) throws Exception {
    Async.run(loop, body);
  }

  /**
   * Keeps the clock from jumping while the body waits for bytes that are sure to come. A kernel may
   * pace a large transfer in real time, even on loopback, and a time limit would overtake it.
   */
  protected final <T> T holdingClock(Callable<T> body) throws Exception {
    clock.waitBeforeJump(Duration.ofSeconds(30));
    try {
      return body.call();
    } finally {
      clock.waitBeforeJump(Duration.ZERO);
    }
  }

  /** As {@link #inTask}, for a body that waits for no timer. See {@link #holdingClock}. */
  protected final void inTaskHoldingClock(Action<Exception> body) throws Exception {
    inTask(
        () ->
            holdingClock(
                () -> {
                  body.run();
                  return true;
                }));
  }

  protected final EventLoop build(EventLoop.Builder builder) {
    EventLoop built = builder.taskThreads(threads).exceptionHandler(failures::add).build();
    loops.add(built);
    return built;
  }

  protected final EventLoop realLoop() {
    return build(EventLoop.builder());
  }

  /** Logs the text with the virtual time in milliseconds, as "text@5". */
  protected final void note(Object text) {
    log.add(text + "@" + loop.time() / 1_000_000);
  }

  protected final Runnable noting(String text) {
    return () -> note(text);
  }

  protected final List<LoopFailure> takeFailures() {
    List<LoopFailure> taken = List.copyOf(failures);
    failures.clear();
    return taken;
  }

  @AfterEach
  final void closeLoops() {
    Thread.interrupted();
    loops.forEach(EventLoop::close);
    assertThat(failures).isEmpty();
  }
}
