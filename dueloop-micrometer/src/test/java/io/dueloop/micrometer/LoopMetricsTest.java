package io.dueloop.micrometer;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.LoopObserver;
import io.dueloop.Stall;
import io.dueloop.VirtualClock;
import io.dueloop.task.Async;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoopMetricsTest {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  private Map<String, Double> scrape() {
    return registry
        .scrape()
        .lines()
        .filter(line -> !line.startsWith("#"))
        .collect(
            Collectors.toMap(
                line -> line.substring(0, line.lastIndexOf(' ')).replace("{loop=\"main\"}", ""),
                line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1))));
  }

  @Test
  void aScrapeDuringAStallShowsWhatWaitsAndOneAfterItHowLateTheTimerWas() {
    VirtualClock clock = new VirtualClock();
    CompletableFuture<Map<String, Double>> during = new CompletableFuture<>();
    LoopObserver scraper =
        new LoopObserver() {
          @Override
          public void stallStarted(Stall stall) {
            if (clock.nanos() > 0) {
              during.complete(scrape());
            }
          }
        };
    try (EventLoop loop =
        EventLoop.builder()
            .name("main")
            .clock(clock)
            .stallThreshold(ofMillis(300))
            .observer(scraper)
            .build()) {
      new LoopMetrics(loop).bindTo(registry);
      loop.callLater(ofSeconds(2), () -> {});
      loop.callLater(ofHours(1), () -> {});
      loop.callSoon(
          () -> {
            clock.advance(ofSeconds(3));
            during.join();
          });
      IntStream.range(0, 10).forEach(i -> loop.callSoon(() -> {}));
      Async.spawn(loop, () -> Async.sleep(ofHours(1)));
      loop.runFor(ofSeconds(4));

      assertThat(during.join())
          .containsEntry("dueloop_timers_pending", 2.0)
          .containsEntry("dueloop_backlog", 11.0)
          .containsEntry("dueloop_tasks", 1.0)
          .containsEntry("dueloop_channels", 0.0)
          .containsEntry("dueloop_iterations_total", 1.0)
          .containsEntry("dueloop_stalls_total", 1.0)
          .containsEntry("dueloop_lags_total", 0.0)
          .containsEntry("dueloop_idle_seconds_total", 0.0)
          .containsEntry("dueloop_utilisation", 1.0);
      assertThat(during.join().get("dueloop_busy_seconds_total")).isPositive();
      assertThat(scrape())
          .containsEntry("dueloop_timers_lateness_seconds_count", 1.0)
          .containsEntry("dueloop_timers_lateness_seconds_sum", 1.0)
          .containsEntry("dueloop_timers_worst_lateness_seconds", 1.0);
    }
  }

  @Test
  void eachLoopOfAGroupHasItsMeters() {
    try (LoopGroup group = LoopGroup.start(2, EventLoop.builder().name("web"))) {
      LoopMetrics metrics = new LoopMetrics(group);
      metrics.bindTo(registry);
      assertThat(scrape())
          .containsKeys("dueloop_tasks{loop=\"web-1\"}", "dueloop_tasks{loop=\"web-2\"}");
      metrics.close();
      assertThat(registry.getMeters()).isEmpty();
    }
  }

  @Test
  void loopsAreToldApartByTheirTagsAndClosingRemovesTheMetersOfOne() {
    try (EventLoop first = EventLoop.builder().name("main").build();
        EventLoop second = EventLoop.builder().name("a\"b").build()) {
      LoopMetrics metrics = new LoopMetrics(first, Tags.of("zone", "x"));
      metrics.bindTo(registry);
      new LoopMetrics(second, Tags.of("zone", "y")).bindTo(registry);
      second.callSoon(() -> {});
      assertThat(scrape())
          .containsEntry("dueloop_backlog{loop=\"main\",zone=\"x\"}", 0.0)
          .containsEntry("dueloop_backlog{loop=\"a\\\"b\",zone=\"y\"}", 1.0);
      metrics.close();
      assertThat(scrape().keySet()).isNotEmpty().allMatch(key -> key.contains("zone=\"y\""));
    }
  }
}
