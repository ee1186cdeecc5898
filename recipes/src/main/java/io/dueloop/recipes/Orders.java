package io.dueloop.recipes;

import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Scope;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** A request that logs and traces in the usual way, on a loop from {@link Contexts}. */
final class Orders {
  private static final Logger LOG = LoggerFactory.getLogger(Orders.class);

  private final Tracer tracer;

  Orders(Tracer tracer) {
    this.tracer = tracer;
  }

  void place(String id) {
    Span span = tracer.spanBuilder("order " + id).startSpan();
    try (Scope current = span.makeCurrent();
        MDC.MDCCloseable field = MDC.putCloseable("order", id)) {
      TaskGroup.run(
          group -> {
            group.spawn(() -> step("reserve"));
            group.spawn(() -> step("charge"));
          });
    } finally {
      span.end();
    }
  }

  private void step(String name) {
    Span span = tracer.spanBuilder(name).startSpan();
    try {
      Async.sleep(Duration.ofMillis(10));
      LOG.info("Did {}", name);
    } finally {
      span.end();
    }
  }
}
