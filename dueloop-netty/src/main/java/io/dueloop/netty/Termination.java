package io.dueloop.netty;

import io.dueloop.EventLoop;
import io.netty.util.concurrent.BlockingOperationException;
import io.netty.util.concurrent.DefaultPromise;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A termination future. Its listeners run elsewhere, since the loop may be closed by then. */
final class Termination extends DefaultPromise<@Nullable Void> {
  private final List<EventLoop> loops;
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  Termination(List<EventLoop> loops) {
    super(GlobalEventExecutor.INSTANCE);
    this.loops = loops;
    setUncancellable();
  }

  void finish() {
    trySuccess(null);
    ended.complete(null);
  }

  /** Completes with no help from Netty's global thread, which a simulation would refuse. */
  CompletableFuture<@Nullable Void> stage() {
    return ended.copy();
  }

  @Override
  protected void checkDeadLock() {
    if (loops.stream().anyMatch(EventLoop::inLoop)) {
      throw new BlockingOperationException(
          "Waiting for termination would block the loop. In a task, use Netty.await(future).");
    }
  }
}
