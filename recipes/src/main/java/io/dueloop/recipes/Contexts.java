package io.dueloop.recipes;

import io.dueloop.EventLoop;
import java.util.Map;
import java.util.Objects;
import org.slf4j.MDC;

/** Makes a request's log fields, span and gRPC context follow its work. */
final class Contexts {
  private Contexts() {}

  static EventLoop.Builder propagating() {
    return EventLoop.builder()
        .propagate(Contexts::withMdc)
        .propagate(work -> io.opentelemetry.context.Context.current().wrap(work))
        .propagate(work -> io.grpc.Context.current().wrap(work));
  }

  static Runnable withMdc(Runnable work) {
    Map<String, String> captured = copyOfMdc();
    return () -> {
      Map<String, String> before = copyOfMdc();
      MDC.setContextMap(captured);
      try {
        work.run();
      } finally {
        MDC.setContextMap(before);
      }
    };
  }

  private static Map<String, String> copyOfMdc() {
    return Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
  }
}
