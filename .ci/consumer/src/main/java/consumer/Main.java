package consumer;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.netty.Netty;
import io.dueloop.task.Async;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.nio.NioServerSocketChannel;

/** Has Netty echo a line, and prints that with the kind of task thread. */
final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    try (EventLoop loop = EventLoop.builder().poller(Netty.nio()).build()) {
      System.out.println(Async.run(loop, () -> echo(loop)) + " " + loop.taskThreads());
    }
  }

  private static String echo(EventLoop loop) throws Exception {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(Netty.eventLoop(loop))
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInboundHandlerAdapter() {
                  @Override
                  public void channelRead(ChannelHandlerContext context, Object data) {
                    context.writeAndFlush(data);
                  }
                })
            .bind("127.0.0.1", 0);
    Netty.await(bound);
    try (Connection connection = Net.connect(bound.channel().localAddress())) {
      connection.write("echoed\n");
      return connection.readLine();
    }
  }
}
