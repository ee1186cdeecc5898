package io.dueloop.stress;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.netty.Netty;
import io.dueloop.sim.RoutingProvider;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import io.dueloop.testing.ChildJvm;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.channels.spi.SelectorProvider;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the flags for Netty in a simulation do, and what happens without them. */
class RoutingFlagsTest {
  private static final String PROVIDER =
      "-Djava.nio.channels.spi.SelectorProvider=io.dueloop.sim.RoutingProvider";
  private static final String EXPORT = "java.base/sun.nio.ch=ALL-UNNAMED";

  /** Has Netty connect to a simulated host, by its name and then by its address. */
  static final class ByNameAndAddress {
    private ByNameAndAddress() {}

    public static void main(String[] args) {
      Simulation.explore(
          1,
          sim -> {
            sim.configure(loop -> loop.poller(Netty.nio()));
            SimHost web =
                sim.host(
                    "web",
                    host -> {
                      System.out.println("a host ran");
                      Net.listen(host.address(8080), peer -> peer.transferTo(peer));
                    });
            sim.client(
                "app",
                host -> {
                  Bootstrap client =
                      new Bootstrap()
                          .group(Netty.eventLoop(EventLoop.current()))
                          .channel(NioSocketChannel.class);
                  try {
                    Netty.await(
                        client.handler(new ChannelInboundHandlerAdapter()).connect("web", 8080));
                  } catch (UnknownHostException unknown) {
                    System.out.println("the JDK does not know the name");
                  }
                  Netty.await(
                      client
                          .handler(new ChannelInboundHandlerAdapter())
                          .connect(web.address(8080)));
                  System.out.println("the address connects");
                });
          });
    }
  }

  @TempDir Path folder;

  private String launch(int status, String... flags) throws Exception {
    // With this file, the JDK asks no name server.
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 localhost\n");
    List<String> all = new ArrayList<>(List.of(flags));
    all.addAll(
        List.of(
            "-XX:TieredStopAtLevel=1",
            "-Djdk.net.hosts.file=" + hosts,
            "-Ddueloop.sim.dir=" + folder));
    try (ChildJvm child = new ChildJvm("", all, ByNameAndAddress.class)) {
      return child.finish(status);
    }
  }

  @Test
  void withoutTheProviderNoHostRunsAndTheErrorNamesBothFlags() throws Exception {
    assertThat(launch(1))
        .contains(PROVIDER, "--add-exports " + EXPORT)
        .doesNotContain("a host ran");
  }

  @Test
  @Tag("slow")
  void withoutTheExportTheErrorNamesIt() throws Exception {
    assertThat(launch(1, PROVIDER))
        .contains("--add-exports " + EXPORT + " as well")
        .doesNotContain("a host ran");
  }

  @Test
  @Tag("slow")
  void nettyGivesANameToTheJdkAndSoNeedsTheAddress() throws Exception {
    assertThat(launch(0, PROVIDER, "--add-exports", EXPORT))
        .contains("the JDK does not know the name", "the address connects");
  }

  @Test
  void realSocketsWorkWhileASimulatedHostHoldsTheSamePort() throws Exception {
    assertThat(SelectorProvider.provider()).isInstanceOf(RoutingProvider.class);
    try (EventLoop real = EventLoop.builder().poller(Netty.nio()).build()) {
      Async.run(
          real,
          () -> {
            int port = ((InetSocketAddress) listen(0).localAddress()).getPort();
            Async.toThread(
                () ->
                    Simulation.explore(
                        1,
                        sim -> {
                          sim.configure(loop -> loop.poller(Netty.nio()));
                          sim.client(
                              "app",
                              host -> {
                                listen(port);
                                assertThat(statusLine(port)).isEqualTo("HTTP/1.1 200 OK");
                              });
                        }));
            assertThat(statusLine(port)).isEqualTo("HTTP/1.1 200 OK");
          });
    }
  }

  private static Channel listen(int port) throws Exception {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(Netty.eventLoop(EventLoop.current()))
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel client) {
                    client
                        .pipeline()
                        .addLast(
                            new HttpServerCodec(), new HttpObjectAggregator(1024), new Greeter());
                  }
                })
            .bind("127.0.0.1", port);
    Netty.await(bound);
    return bound.channel();
  }

  private static final class Greeter extends SimpleChannelInboundHandler<Object> {
    @Override
    protected void channelRead0(ChannelHandlerContext client, Object request) {
      client.writeAndFlush(NettyResponses.ok("Hello"));
    }
  }

  private static String statusLine(int port) throws IOException {
    try (Connection server = Net.connect("127.0.0.1", port)) {
      server.write("GET / HTTP/1.1\r\n\r\n");
      return server.readLine().strip();
    }
  }
}
