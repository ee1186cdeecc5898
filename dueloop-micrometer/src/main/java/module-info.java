/** Micrometer meters for a loop. Start at {@link io.dueloop.micrometer.LoopMetrics}. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"})
module io.dueloop.micrometer {
  requires transitive io.dueloop;
  requires transitive micrometer.core;
  requires static org.jspecify;

  exports io.dueloop.micrometer;
}
