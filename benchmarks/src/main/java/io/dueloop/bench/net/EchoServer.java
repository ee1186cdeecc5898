package io.dueloop.bench.net;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Fixtures;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Tls;
import io.dueloop.net.Transport;
import io.dueloop.net.Transports;
import io.dueloop.stress.SelfSigned;
import io.dueloop.task.Async;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** The contenders' echo servers, each on one thread where that can be chosen. */
enum EchoServer {
  CALLBACKS,
  STREAMS,
  NETTY_EPOLL,
  NETTY_NIO,
  NETTY_IO_URING,
  VERTX,
  VIRTUAL_THREADS,
  SELECTOR;

  /** Takes the server's name and, for TLS on Dueloop or Netty, a key store. */
  public static void main(String[] arguments) throws Exception {
    SSLContext tls =
        arguments.length > 1 ? new SelfSigned(Path.of(arguments[1])).newContext() : null;
    NetOptions options =
        tls == null ? NetOptions.defaults() : NetOptions.defaults().withTls(Tls.server(tls));
    switch (valueOf(arguments[0])) {
      case CALLBACKS -> {
        EventLoop loop = EventLoop.create();
        System.out.println(
            Transports.listen(loop, Fixtures.ANY_PORT, options, () -> Transport::write).port());
        loop.start();
      }
      case STREAMS -> {
        EventLoop loop = EventLoop.create();
        loop.execute(
            () ->
                Async.spawn(
                    () ->
                        System.out.println(
                            Net.listen(Fixtures.ANY_PORT, options, EchoServer::stream).port())));
        loop.start();
      }
      case NETTY_EPOLL -> netty(NettyTransport.EPOLL, tls);
      case NETTY_NIO -> netty(NettyTransport.NIO, tls);
      case NETTY_IO_URING -> netty(NettyTransport.IO_URING, tls);
      case VERTX ->
          System.out.println(
              Fixtures.newVertx()
                  .createNetServer()
                  .connectHandler(socket -> socket.handler(socket::write))
                  .listen(0, "127.0.0.1")
                  .await()
                  .actualPort());
      case VIRTUAL_THREADS ->
          Thread.startVirtualThread(new FutureTask<>(EchoServer::threadPerConnection));
      case SELECTOR -> Thread.ofPlatform().start(new FutureTask<>(EchoServer::selector));
    }
    System.in.readAllBytes(); // Until the client has gone.
    System.exit(0);
  }

  private static void stream(Connection connection) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(4096);
    while (connection.read(buffer.clear()) >= 0) {
      connection.write(buffer.flip());
    }
  }

  private static void netty(NettyTransport transport, @Nullable SSLContext tls)
      throws InterruptedException {
    transport.serve(
        transport.newGroup(),
        pipeline -> {
          if (tls != null) {
            SSLEngine engine = tls.createSSLEngine();
            engine.setUseClientMode(false);
            pipeline.addLast(new SslHandler(engine));
          }
          pipeline.addLast(new NettyEcho());
        });
  }

  private static final class NettyEcho extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object data) {
      context.write(data, context.voidPromise());
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      context.flush();
    }
  }

  static ServerSocketChannel listen() throws IOException {
    ServerSocketChannel listener = ServerSocketChannel.open().bind(Fixtures.ANY_PORT, 128);
    System.out.println(listener.socket().getLocalPort());
    return listener;
  }

  private static boolean threadPerConnection() throws IOException {
    ServerSocketChannel listener = listen();
    while (true) {
      SocketChannel channel = listener.accept().setOption(StandardSocketOptions.TCP_NODELAY, true);
      Thread.startVirtualThread(
          new FutureTask<>(
              () -> {
                ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
                while (channel.read(buffer.clear()) >= 0) {
                  channel.write(buffer.flip());
                }
                return true;
              }));
    }
  }

  /** It relies on each write going out whole. */
  private static boolean selector() throws IOException {
    Selector selector = Selector.open();
    ServerSocketChannel listener = listen();
    listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
    ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
    while (true) {
      selector.select(
          key -> {
            try {
              if (key.channel() instanceof SocketChannel channel) {
                channel.read(buffer.clear());
                channel.write(buffer.flip());
              } else {
                listener
                    .accept()
                    .setOption(StandardSocketOptions.TCP_NODELAY, true)
                    .configureBlocking(false)
                    .register(selector, SelectionKey.OP_READ);
              }
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    }
  }
}
