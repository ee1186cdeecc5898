package io.dueloop.net;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A protocol that keeps the bytes and logs the other callbacks. It stays open at the end of the
 * stream.
 */
class Recorder implements Protocol {
  final List<String> events = new ArrayList<>();
  final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  @Nullable IOException failure;
  private @Nullable Transport transport;

  /** Suspends until it is connected. */
  Transport transport() {
    await("connected");
    return requireNonNull(transport);
  }

  void await(String event) {
    NetFixture.until(() -> events.contains(event));
  }

  @Override
  public void connected(Transport transport) {
    this.transport = transport;
    events.add("connected");
  }

  @Override
  public void received(Transport transport, ByteBuffer data) {
    byte[] copy = new byte[data.remaining()];
    data.get(copy);
    bytes.writeBytes(copy);
  }

  @Override
  public void endOfStream(Transport transport) {
    events.add("end");
  }

  @Override
  public void pauseWriting(Transport transport) {
    events.add("pause");
  }

  @Override
  public void resumeWriting(Transport transport) {
    events.add("resume");
  }

  @Override
  public void closed(Transport transport, @Nullable IOException failure) {
    this.failure = failure;
    events.add("closed");
  }
}
