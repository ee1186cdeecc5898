package io.dueloop;

/** Where a timer is kept. A timer reaches its loop through this, which saves it a field. */
abstract sealed class TimerHome permits TimerHeap, TimerChunk {
  final Engine engine;

  TimerHome(Engine engine) {
    this.engine = engine;
  }
}
