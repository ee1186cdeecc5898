package io.dueloop.bench.timers;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dueloop.bench.harness.Fixtures;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;

/** The JDK's scheduler, or one of Netty's loops. */
final class ExecutorScheduler extends Scheduler.WithHandles<Future<?>> {
  private final ScheduledExecutorService executor;
  private final Runnable listen;

  private ExecutorScheduler(ScheduledExecutorService executor, Runnable listen) {
    this.executor = executor;
    this.listen = listen;
  }

  static Scheduler jdk() {
    ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1);
    executor.setRemoveOnCancelPolicy(true);
    return new ExecutorScheduler(executor, () -> {});
  }

  static Scheduler nio() {
    return netty(NioIoHandler.newFactory(), NioServerSocketChannel.class);
  }

  static Scheduler epoll() {
    return netty(EpollIoHandler.newFactory(), EpollServerSocketChannel.class);
  }

  private static Scheduler netty(IoHandlerFactory io, Class<? extends ServerChannel> channel) {
    EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, io);
    return new ExecutorScheduler(
        group.next(),
        () ->
            new ServerBootstrap()
                .group(group)
                .channel(channel)
                .childHandler(new ChannelInboundHandlerAdapter())
                .bind(Fixtures.ANY_PORT));
  }

  @Override
  public void execute(Runnable callback) {
    executor.execute(callback);
  }

  @Override
  Future<?> schedule(long delayNanos, Runnable callback) {
    return executor.schedule(callback, delayNanos, NANOSECONDS);
  }

  @Override
  boolean cancelHandle(Future<?> handle) {
    return handle.cancel(false);
  }

  @Override
  public void listen() {
    listen.run();
  }
}
