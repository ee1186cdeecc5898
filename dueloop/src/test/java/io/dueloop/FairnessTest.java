package io.dueloop;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.LoopFixture;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FairnessTest extends LoopFixture {
  @Test
  void handOffsThatAlwaysComeInTimeDoNotStarveAChannel() throws Exception {
    EventLoop real = realLoop();
    Pipe pipe = Pipe.open();
    try (Pipe.SinkChannel sink = pipe.sink()) {
      sink.write(ByteBuffer.allocate(1));
      pipe.source().configureBlocking(false);
      real.addReader(pipe.source(), real::stop);
      real.execute(() -> handOffAgain(real));
      real.runForever();
    }
    assertThat(log).hasSizeLessThan(3);
  }

  /** The next hand-off is in the inbox before this one ends, and the ready queue is empty. */
  private void handOffAgain(EventLoop real) {
    log.add("hand-off");
    if (log.size() < 100 && !real.isClosed()) {
      CompletableFuture.runAsync(() -> real.execute(() -> handOffAgain(real)))
          .exceptionally(closing -> null)
          .join();
    }
  }
}
