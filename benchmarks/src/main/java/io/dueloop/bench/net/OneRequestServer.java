package io.dueloop.bench.net;

import static io.dueloop.bench.harness.Workload.Contender.CARRY;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Fixtures;
import io.dueloop.bench.harness.Meter;
import io.dueloop.bench.harness.ServerTrial;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Protocol;
import io.dueloop.net.Transports;
import io.dueloop.task.Async;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.FutureTask;

/** Servers that echo a connection's one request and close it, and the client that loads them. */
enum OneRequestServer {
  CALLBACKS,
  STREAMS,
  NETTY_NIO,
  VIRTUAL_THREADS;

  private static final int SIZE = 1024;
  private static final int TURNS = 100;
  private static final int CONNECTIONS_IN_A_TURN = 200;

  ServerTrial trial(boolean withFlag) {
    return new ServerTrial(
        () -> ServerTrial.java(withFlag ? CARRY : List.of(), OneRequestServer.class, name()),
        port -> () -> takeTurn(new InetSocketAddress("127.0.0.1", port)),
        TURNS);
  }

  private static long takeTurn(InetSocketAddress server) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(2 * SIZE);
    for (int i = 0; i < CONNECTIONS_IN_A_TURN; i++) {
      try (SocketChannel channel = SocketChannel.open(server)) {
        channel.write(buffer.clear().limit(SIZE));
        buffer.clear();
        while (channel.read(buffer) >= 0) {}
        Meter.check(buffer.position() == SIZE, "a reply is not as long as its request");
      }
    }
    return CONNECTIONS_IN_A_TURN;
  }

  /** Takes the server's name. All but the streams rely on a request arriving in one piece. */
  public static void main(String[] arguments) throws Exception {
    switch (valueOf(arguments[0])) {
      case CALLBACKS -> {
        EventLoop loop = EventLoop.create();
        Protocol answer =
            (transport, data) -> {
              transport.write(data);
              transport.close();
            };
        System.out.println(
            Transports.listen(loop, Fixtures.ANY_PORT, NetOptions.defaults(), () -> answer).port());
        loop.start();
      }
      case STREAMS -> {
        EventLoop loop = EventLoop.create();
        Async.spawn(
            loop,
            () ->
                System.out.println(
                    Net.listen(Fixtures.ANY_PORT, peer -> peer.write(peer.readExactly(SIZE)))
                        .port()));
        loop.start();
      }
      case NETTY_NIO ->
          NettyTransport.NIO.serve(
              NettyTransport.NIO.newGroup(), pipeline -> pipeline.addLast(new NettyAnswer()));
      case VIRTUAL_THREADS ->
          Thread.startVirtualThread(new FutureTask<>(OneRequestServer::threadPerConnection));
    }
    System.in.readAllBytes(); // Until the client has gone.
    System.exit(0);
  }

  private static final class NettyAnswer extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object data) {
      context.writeAndFlush(data).addListener(ChannelFutureListener.CLOSE);
    }
  }

  private static boolean threadPerConnection() throws IOException {
    ServerSocketChannel listener = EchoServer.listen();
    while (true) {
      SocketChannel channel = listener.accept();
      Thread.startVirtualThread(
          new FutureTask<>(
              () -> {
                try (channel) {
                  ByteBuffer buffer = ByteBuffer.allocate(SIZE);
                  channel.read(buffer);
                  return channel.write(buffer.flip());
                }
              }));
    }
  }
}
