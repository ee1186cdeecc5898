package io.dueloop.simulations;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.netty.Netty;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;

class NettyTest {
  private static final class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      context.writeAndFlush(bytes);
    }
  }

  private static void serve(SimHost host, EventLoopGroup group) {
    new ServerBootstrap()
        .group(group)
        .channel(NioServerSocketChannel.class)
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new Echo());
              }
            })
        .bind(host.address(7));
  }

  @Test
  void servesOnAHostsPollerAndOnThreadsOfItsOwnWithNoFurtherFlag() {
    Simulation.explore(
        2,
        sim -> {
          sim.configure(loop -> loop.poller(Netty.nio()));
          sim.host("poller", host -> serve(host, Netty.eventLoop(EventLoop.current())));
          sim.host(
              "threads",
              host -> serve(host, new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory())));
          sim.client(
              "app",
              host -> {
                Thread.sleep(100);
                for (String server : List.of("poller", "threads")) {
                  try (Socket socket = new Socket(server, 7)) {
                    socket.getOutputStream().write(5);
                    assertThat(socket.getInputStream().read()).isEqualTo(5);
                  }
                }
              });
        });
  }
}
