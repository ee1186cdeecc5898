package io.dueloop.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.testing.OnEachKind;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.core.task.support.ContextPropagatingTaskDecorator;

/** Micrometer's snapshots carry the MDC, directly and behind Spring's decorator. */
@OnEachKind
class MicrometerContextTest {
  private final TaskThreads kind;

  MicrometerContextTest(TaskThreads kind) {
    this.kind = kind;
    ContextRegistry.getInstance().registerThreadLocalAccessor(new Slf4jThreadLocalAccessor());
  }

  @Test
  void aSnapshotCarriesWhatIsRegistered() throws Exception {
    ContextSnapshotFactory snapshots = ContextSnapshotFactory.builder().clearMissing(true).build();
    check(EventLoop.builder().propagate(work -> snapshots.captureAll().wrap(work)));
  }

  @Test
  void springsDecoratorDoesTheSame() throws Exception {
    check(EventLoop.builder().propagate(new ContextPropagatingTaskDecorator()::decorate));
  }

  private void check(EventLoop.Builder builder) throws Exception {
    List<String> seen = new ArrayList<>();
    try (Carrier mdc = new Carrier.Mdc()) {
      Loops.run(
          builder.taskThreads(kind),
          () -> {
            EventLoop loop = EventLoop.current();
            mdc.in("a", () -> Async.spawn(() -> seen.add(mdc.seen())));
            mdc.in("b", () -> loop.callSoon(() -> seen.add(mdc.seen())));
            loop.callSoon(() -> seen.add(mdc.seen()));
            Async.yieldNow();
            mdc.in("c", () -> seen.add(Async.toThread(mdc::seen)));
          });
    }
    assertThat(seen).containsExactly("a", "b", Carrier.NONE, "c");
  }
}
