package io.dueloop.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.OnEachKind;
import io.opentelemetry.sdk.trace.data.SpanData;
import org.junit.jupiter.api.Test;

@OnEachKind
class OrdersTest {
  private final TaskThreads kind;

  OrdersTest(TaskThreads kind) {
    this.kind = kind;
  }

  @Test
  void eachStepOfConcurrentRequestsLogsAndTracesUnderItsOwnRequest() throws Exception {
    try (Spans spans = new Spans();
        LogEvents log = new LogEvents(Orders.class)) {
      Orders orders = new Orders(spans.tracer);
      Loops.run(
          Contexts.propagating().taskThreads(kind).clock(new VirtualClock()),
          () ->
              TaskGroup.run(
                  group -> {
                    group.spawn(() -> orders.place("1"));
                    group.spawn(() -> orders.place("2"));
                  }));
      assertThat(log.events)
          .map(event -> event.getMDCPropertyMap().get("order") + " " + event.getFormattedMessage())
          .containsExactly("1 Did reserve", "1 Did charge", "2 Did reserve", "2 Did charge");
      assertThat(spans.ended())
          .map(span -> path(spans, span))
          .containsExactlyInAnyOrder(
              "order 1",
              "order 1/reserve",
              "order 1/charge",
              "order 2",
              "order 2/reserve",
              "order 2/charge");
    }
  }

  private static String path(Spans spans, SpanData span) {
    return span.getParentSpanContext().isValid()
        ? path(spans, spans.withId(span.getParentSpanId())) + "/" + span.getName()
        : span.getName();
  }
}
