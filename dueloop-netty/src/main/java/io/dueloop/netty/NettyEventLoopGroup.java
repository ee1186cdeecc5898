package io.dueloop.netty;

import io.dueloop.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.MultithreadEventLoopGroup;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ImmediateExecutor;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Executor;

/** Loops that exist already, as one of Netty's groups. */
@SuppressWarnings("deprecation") // It inherits the register methods that bootstraps still call.
final class NettyEventLoopGroup extends MultithreadEventLoopGroup implements IoEventLoopGroup {
  private final Termination terminated;

  NettyEventLoopGroup(List<EventLoop> loops) {
    super(
        loops.size(),
        ImmediateExecutor.INSTANCE,
        loops.stream().map(NettyEventLoop::of).toList().iterator());
    terminated = new Termination(loops);
    super.terminationFuture().addListener(done -> terminated.trySuccess(null));
  }

  @Override
  protected IoEventLoop newChild(Executor unused, Object... arguments) {
    return (IoEventLoop) ((Iterator<?>) arguments[0]).next();
  }

  @Override
  public IoEventLoop next() {
    return (IoEventLoop) super.next();
  }

  @Override
  public Future<?> terminationFuture() {
    return terminated;
  }
}
