package io.dueloop.bench.net;

import io.dueloop.bench.harness.Fixtures;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringServerSocketChannel;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Optional;
import java.util.function.Consumer;

/** Netty's transports, with their default settings. */
enum NettyTransport {
  NIO(NioServerSocketChannel.class),
  EPOLL(EpollServerSocketChannel.class),
  IO_URING(IoUringServerSocketChannel.class);

  private final Class<? extends ServerChannel> listener;

  NettyTransport(Class<? extends ServerChannel> listener) {
    this.listener = listener;
  }

  static Optional<String> whyNoIoUring() {
    return Optional.ofNullable(IoUring.unavailabilityCause())
        .map(cause -> "io_uring is not available here: " + cause);
  }

  IoHandlerFactory newFactory() {
    return switch (this) {
      case NIO -> NioIoHandler.newFactory();
      case EPOLL -> EpollIoHandler.newFactory();
      case IO_URING -> IoUringIoHandler.newFactory();
    };
  }

  /** One loop of Netty's own. */
  EventLoopGroup newGroup() {
    return new MultiThreadIoEventLoopGroup(1, newFactory());
  }

  /** Listens on loopback, and prints the port. */
  void serve(EventLoopGroup group, Consumer<ChannelPipeline> setUp) throws InterruptedException {
    SocketAddress bound =
        new ServerBootstrap()
            .group(group)
            .channel(listener)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    setUp.accept(channel.pipeline());
                  }
                })
            .bind(Fixtures.ANY_PORT)
            .sync()
            .channel()
            .localAddress();
    System.out.println(((InetSocketAddress) bound).getPort());
  }
}
