package io.dueloop.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** Loops on one of Netty's transports. A failure that reaches a loop fails the test. */
abstract class NettyFixture {
  static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

  enum Io {
    NIO,
    EPOLL,
    IO_URING
  }

  final Io io;
  final List<LoopFailure> failures = new CopyOnWriteArrayList<>();
  private final List<EventLoop> loops = new ArrayList<>();

  NettyFixture(Io io) {
    this.io = io;
  }

  static List<Io> available() {
    return Stream.of(Io.values())
        .filter(io -> io != Io.EPOLL || Epoll.isAvailable())
        .filter(io -> io != Io.IO_URING || IoUring.isAvailable())
        .toList();
  }

  EventLoop.Builder builder() {
    return EventLoop.builder()
        .exceptionHandler(failures::add)
        .poller(
            switch (io) {
              case NIO -> Netty.nio();
              case EPOLL -> Netty.poller(EpollIoHandler.newFactory());
              case IO_URING ->
                  Netty.poller(
                      IoUringIoHandler.newFactory(
                          new IoUringIoHandlerConfig().setSingleIssuer(false)));
            });
  }

  EventLoop build(EventLoop.Builder builder) {
    EventLoop loop = builder.build();
    loops.add(loop);
    return loop;
  }

  ChannelFuture bind(EventLoopGroup group, Supplier<ChannelHandler[]> handlers) {
    Class<? extends ServerChannel> type =
        switch (io) {
          case NIO -> NioServerSocketChannel.class;
          case EPOLL -> EpollServerSocketChannel.class;
          case IO_URING -> IoUringServerSocketChannel.class;
        };
    return new ServerBootstrap()
        .group(group)
        .channel(type)
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channel.pipeline().addLast(handlers.get());
              }
            })
        .bind(ANY_PORT);
  }

  /** On a loop that runs on another thread. */
  Channel serve(EventLoop loop, ChannelHandler... handlers) throws InterruptedException {
    return bind(Netty.eventLoop(loop), () -> handlers).sync().channel();
  }

  static Socket connect(Channel server) throws IOException {
    Socket socket = new Socket();
    socket.setSoTimeout(30_000);
    socket.connect(server.localAddress());
    return socket;
  }

  static int exchange(Socket socket, int value) throws IOException {
    socket.getOutputStream().write(value);
    return socket.getInputStream().read();
  }

  static class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object data) {
      context.writeAndFlush(data);
    }
  }

  @AfterEach
  void closeLoops() {
    loops.forEach(EventLoop::close);
    assertThat(failures).isEmpty();
  }
}
