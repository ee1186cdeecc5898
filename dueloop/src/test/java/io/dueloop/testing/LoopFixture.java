package io.dueloop.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.VirtualClock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;

/** A loop in virtual time, with a log of events. A failure that no test took fails the test. */
public abstract class LoopFixture {
  protected final VirtualClock clock = new VirtualClock();
  protected final List<String> log = Collections.synchronizedList(new ArrayList<>());
  private final List<LoopFailure> failures = new CopyOnWriteArrayList<>();
  private final List<EventLoop> loops = new ArrayList<>();
  protected final EventLoop loop = build(EventLoop.builder().clock(clock));

  protected final EventLoop build(EventLoop.Builder builder) {
    EventLoop built = builder.exceptionHandler(failures::add).build();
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
