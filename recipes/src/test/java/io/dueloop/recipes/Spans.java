package io.dueloop.recipes;

import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.sdk.testing.exporter.InMemorySpanExporter;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import java.util.List;

/** OpenTelemetry's SDK, which exports each span to memory as it ends. */
final class Spans implements AutoCloseable {
  private final InMemorySpanExporter exporter = InMemorySpanExporter.create();
  private final SdkTracerProvider provider =
      SdkTracerProvider.builder().addSpanProcessor(SimpleSpanProcessor.create(exporter)).build();
  final Tracer tracer = provider.get("recipes");

  List<SpanData> ended() {
    return exporter.getFinishedSpanItems();
  }

  SpanData withId(String id) {
    return ended().stream().filter(span -> span.getSpanId().equals(id)).findAny().orElseThrow();
  }

  @Override
  public void close() {
    provider.close();
  }
}
