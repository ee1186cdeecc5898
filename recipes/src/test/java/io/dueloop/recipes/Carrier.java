package io.dueloop.recipes;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.spi.ILoggingEvent;
import io.dueloop.EventLoop;
import io.grpc.Context;
import io.grpc.Deadline;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.slf4j.MDC;

/** One library's way to carry a request's name, so that the same tests serve for each library. */
interface Carrier extends AutoCloseable {
  String NONE = "none";

  /** Runs the work as part of that request. */
  void in(String request, Runnable work);

  /** The request that the library puts the calling code in, or {@link #NONE}. */
  String seen();

  default EventLoop.Builder builder() {
    return Contexts.propagating();
  }

  @Override
  default void close() {}

  /** Reads the name from an event that Logback has appended. */
  final class Mdc implements Carrier {
    private final LogEvents log = new LogEvents(Mdc.class);

    @Override
    public void in(String request, Runnable work) {
      String before = MDC.get("request");
      MDC.put("request", request);
      try {
        work.run();
      } finally {
        if (before == null) {
          MDC.remove("request");
        } else {
          MDC.put("request", before);
        }
      }
    }

    @Override
    public synchronized String seen() {
      log.logger.info("Here");
      ILoggingEvent last = log.events.get(log.events.size() - 1);
      return last.getMDCPropertyMap().getOrDefault("request", NONE);
    }

    @Override
    public void close() {
      log.close();
    }
  }

  /** Makes a span, and names the parent with which the SDK exported it. */
  final class OpenTelemetry implements Carrier {
    private final Spans spans = new Spans();
    private final Map<String, String> requests = new ConcurrentHashMap<>();

    @Override
    public void in(String request, Runnable work) {
      Span span = spans.tracer.spanBuilder(request).startSpan();
      requests.put(span.getSpanContext().getSpanId(), request);
      try (Scope current = span.makeCurrent()) {
        work.run();
      } finally {
        span.end();
      }
    }

    @Override
    public String seen() {
      Span child = spans.tracer.spanBuilder("child").startSpan();
      child.end();
      SpanData exported = spans.withId(child.getSpanContext().getSpanId());
      return exported.getParentSpanContext().isValid()
          ? requests.get(exported.getParentSpanId())
          : NONE;
    }

    @Override
    public void close() {
      spans.close();
    }
  }

  /** Knows a request by its deadline, and checks that the context's value agrees. */
  final class Grpc implements Carrier {
    private static final Context.Key<String> REQUEST = Context.keyWithDefault("request", NONE);

    private final ScheduledThreadPoolExecutor timers = new ScheduledThreadPoolExecutor(1);
    private final Map<Deadline, String> requests = new ConcurrentHashMap<>();

    @Override
    public void in(String request, Runnable work) {
      Deadline deadline = Deadline.after(1 + requests.size(), HOURS);
      requests.put(deadline, request);
      Context.ROOT.withValue(REQUEST, request).withDeadline(deadline, timers).run(work);
    }

    @Override
    public String seen() {
      Deadline deadline = Context.current().getDeadline();
      String request = deadline == null ? NONE : requests.get(deadline);
      assertThat(REQUEST.get()).isEqualTo(request);
      return request;
    }

    @Override
    public void close() {
      timers.shutdownNow();
    }
  }

  /** A {@code ScopedValue} of JDK 25, by reflection since this code compiles for 17. */
  final class Scoped implements Carrier {
    private final Object value;
    private final Method where;
    private final Method run;
    private final Method orElse;

    Scoped() {
      try {
        Class<?> type = Class.forName("java.lang.ScopedValue");
        value = type.getMethod("newInstance").invoke(null);
        where = type.getMethod("where", type, Object.class);
        run = where.getReturnType().getMethod("run", Runnable.class);
        orElse = type.getMethod("orElse", Object.class);
      } catch (ReflectiveOperationException missing) {
        throw new LinkageError("This JDK has no ScopedValue", missing);
      }
    }

    @Override
    public EventLoop.Builder builder() {
      return Contexts.propagating()
          .propagate(
              work -> {
                String request = seen();
                return () -> in(request, work);
              });
    }

    @Override
    public void in(String request, Runnable work) {
      invoke(run, invoke(where, null, value, request), work);
    }

    @Override
    public String seen() {
      return (String) invoke(orElse, value, NONE);
    }

    private static Object invoke(Method method, Object target, Object... arguments) {
      try {
        return method.invoke(target, arguments);
      } catch (ReflectiveOperationException failure) {
        if (failure.getCause() instanceof Error error) {
          throw error;
        }
        throw new IllegalStateException(failure);
      }
    }
  }

  /** Sets them all at once, and gives one name only if they agree. The last makes the loop. */
  record All(List<Carrier> each) implements Carrier {
    @Override
    public EventLoop.Builder builder() {
      return each.get(each.size() - 1).builder();
    }

    @Override
    public void in(String request, Runnable work) {
      Runnable nested = work;
      for (Carrier carrier : each) {
        Runnable inner = nested;
        nested = () -> carrier.in(request, inner);
      }
      nested.run();
    }

    @Override
    public String seen() {
      return String.join(" or ", each.stream().map(Carrier::seen).distinct().toList());
    }

    @Override
    public void close() {
      each.forEach(Carrier::close);
    }
  }
}
