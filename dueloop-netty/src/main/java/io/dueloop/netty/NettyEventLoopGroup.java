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

  /** A loop is in one group at most, so the first loop's parent is that of all. */
  static synchronized IoEventLoopGroup of(List<EventLoop> loops) {
    List<NettyEventLoop> children = loops.stream().map(NettyEventLoop::of).toList();
    IoEventLoopGroup known = children.get(0).parent();
    if (known != null) {
      return known;
    }
    IoEventLoopGroup group = new NettyEventLoopGroup(loops, children);
    children.forEach(child -> child.setParent(group));
    return group;
  }

  private NettyEventLoopGroup(List<EventLoop> loops, List<NettyEventLoop> children) {
    super(loops.size(), ImmediateExecutor.INSTANCE, children.iterator());
    terminated = new Termination(loops);
    super.terminationFuture().addListener(done -> terminated.finish());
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
