package io.dueloop.stress;

import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.TaskThreads;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.netty.Netty;
import io.dueloop.sim.Fault;
import io.dueloop.sim.Report;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.local.LocalIoHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Netty's NIO channels on the simulated network. The build gives this JVM the two flags. */
@SuppressWarnings("deprecation") // SelfSignedCertificate needs no further library.
class SimulatedNettyTest {
  private static final int PORT = 8080;
  private static io.netty.handler.ssl.util.SelfSignedCertificate identity;

  @BeforeAll
  static void makeACertificate() throws Exception {
    System.setProperty("dueloop.sim.dir", "target/simulations");
    // The length of an ECDSA signature varies, which must change no event.
    identity = new io.netty.handler.ssl.util.SelfSignedCertificate("web", "EC", 256);
  }

  @AfterAll
  static void deleteTheCertificate() {
    identity.delete();
  }

  private static Report explore(int seeds, Simulation.Scenario scenario) {
    return Simulation.explore(
        seeds,
        sim -> {
          sim.configure(loop -> loop.poller(Netty.nio()));
          scenario.setUp(sim);
        });
  }

  private static IoEventLoop thisLoop() {
    return Netty.eventLoop(EventLoop.current());
  }

  private static ChannelHandler pipeline(Consumer<Channel> fill) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        fill.accept(channel);
      }
    };
  }

  private static <T> ChannelHandler reading(Class<T> type, BiConsumer<Channel, T> onMessage) {
    return new SimpleChannelInboundHandler<T>(type) {
      @Override
      protected void channelRead0(ChannelHandlerContext context, T message) {
        onMessage.accept(context.channel(), message);
      }

      @Override
      public void exceptionCaught(ChannelHandlerContext context, Throwable broken) {
        context.close();
      }
    };
  }

  private static Channel open(ChannelFuture opening) throws Exception {
    Netty.await(opening);
    return opening.channel();
  }

  private static Channel listen(Consumer<Channel> fill) throws Exception {
    return open(
        new ServerBootstrap()
            .group(thisLoop())
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(pipeline(fill))
            .bind(PORT));
  }

  private static Bootstrap client(Consumer<Channel> fill) {
    return new Bootstrap()
        .group(thisLoop())
        .channel(NioSocketChannel.class)
        .handler(pipeline(fill));
  }

  /** A server that answers {@code /N} with N letters, and its client, for one run. */
  private static final class Web {
    private final SslContext clientTls;
    private final SimHost server;

    Web(Simulation sim, boolean tls) throws Exception {
      clientTls =
          tls
              ? SslContextBuilder.forClient()
                  .sslProvider(SslProvider.JDK)
                  .trustManager(identity.cert())
                  .build()
              : null;
      SslContext serverTls =
          tls
              ? SslContextBuilder.forServer(identity.key(), identity.cert())
                  .sslProvider(SslProvider.JDK)
                  .build()
              : null;
      server =
          sim.host(
              "web",
              host ->
                  listen(
                      channel -> {
                        if (tls) {
                          channel.pipeline().addLast(serverTls.newHandler(channel.alloc()));
                        }
                        channel
                            .pipeline()
                            .addLast(
                                new HttpServerCodec(),
                                new HttpObjectAggregator(1024),
                                reading(FullHttpRequest.class, Web::answer));
                      }));
    }

    private static void answer(Channel client, FullHttpRequest request) {
      client.writeAndFlush(
          NettyResponses.ok(letters(Integer.parseInt(request.uri().substring(1)))));
    }

    private static String letters(int count) {
      return "abcdefg".repeat(count / 7 + 1).substring(0, count);
    }

    /** Whether an answer came. One that does come must be right. */
    boolean get(int size) throws Exception {
      CompletableFuture<String> body = new CompletableFuture<>();
      ChannelFuture connecting =
          client(
                  channel -> {
                    if (clientTls != null) {
                      channel
                          .pipeline()
                          .addLast(clientTls.newHandler(channel.alloc(), "web", PORT));
                    }
                    channel
                        .pipeline()
                        .addLast(
                            new HttpClientCodec(),
                            new HttpObjectAggregator(1 << 20),
                            reading(
                                FullHttpResponse.class,
                                (from, response) ->
                                    body.complete(
                                        response.decoderResult().isSuccess()
                                            ? response.content().toString(UTF_8)
                                            : null)));
                  })
              .connect(server.address(PORT));
      Channel channel = connecting.channel();
      channel.closeFuture().addListener(closed -> body.complete(null));
      connecting.addListener(
          done ->
              channel.writeAndFlush(
                  new DefaultFullHttpRequest(HTTP_1_1, HttpMethod.GET, "/" + size)));
      String answer = Async.timeoutOrElse(ofSeconds(5), () -> Async.await(body), () -> null);
      channel.close();
      if (answer != null) {
        assertThat(answer).isEqualTo(letters(size) + "\n");
      }
      return answer != null;
    }
  }

  private static Simulation.Scenario httpUnderFaults(boolean tls, List<String> log) {
    return sim -> {
      Web web = new Web(sim, tls);
      sim.chaos(ofMillis(200));
      sim.client(
          "app",
          host -> {
            for (int size : new int[] {10, 150_000, 3_000}) {
              boolean answered = web.get(size);
              sim.sometimes("a request fails", !answered);
              sim.sometimes("a request succeeds", answered);
              log.add(answered + " at " + sim.now());
            }
            sim.awaitCalm();
            Async.sleep(ofSeconds(10)); // What a slow link had delayed arrives.
            assertThat(web.get(100)).as("an answer once all has healed").isTrue();
          });
    };
  }

  @ParameterizedTest(name = "TLS: {0}")
  @ValueSource(booleans = {false, true})
  @Tag("slow")
  void httpSurvivesEveryFaultAndRepeatsToTheNanosecond(boolean tls) {
    assertRepeats(tls, tls ? 10 : 40);
  }

  @Test
  void aServerRunsOnAGroupOfItsHost() {
    explore(
        5,
        sim -> {
          sim.host(
              "web",
              host -> {
                LoopGroup group = LoopGroup.start(2, EventLoop.builder().poller(Netty.nio()));
                Consumer<Channel> greet =
                    channel ->
                        channel.writeAndFlush(
                            Unpooled.copiedBuffer(EventLoop.current().name() + "\n", UTF_8));
                Netty.await(
                    new ServerBootstrap()
                        .group(thisLoop(), Netty.eventLoopGroup(group))
                        .channel(NioServerSocketChannel.class)
                        .childHandler(pipeline(greet))
                        .bind(PORT));
              });
          sim.client(
              "user",
              host -> {
                Async.sleep(ofSeconds(1));
                try (Connection first = Net.connect("web", PORT);
                    Connection second = Net.connect("web", PORT)) {
                  assertThat(List.of(first.readLine(), second.readLine()))
                      .containsExactlyInAnyOrder("web-1-1", "web-1-2");
                }
              });
        });
  }

  @Test
  void httpSurvivesTwentySeedsAndRepeats() {
    assertRepeats(false, 20);
  }

  private static void assertRepeats(boolean tls, int seeds) {
    List<String> first = new ArrayList<>();
    List<String> second = new ArrayList<>();
    explore(seeds, httpUnderFaults(tls, first));
    explore(seeds, httpUnderFaults(tls, second));
    assertThat(second).isEqualTo(first).hasSizeGreaterThan(seeds);
  }

  @ParameterizedTest
  @EnumSource(TaskThreads.class)
  void everyKindOfTaskThreadGetsItsHostsSockets(TaskThreads threads) {
    assumeTrue(threads.isAvailable());
    explore(
        3,
        sim -> {
          sim.configure(loop -> loop.taskThreads(threads));
          Web web = new Web(sim, false);
          sim.client("app", host -> assertThat(web.get(100)).isTrue());
        });
  }

  @Test
  @Tag("slow")
  void runsThatEndInTheMiddleOfAnAnswerLeaveNoDirectMemoryBehind() {
    Simulation.Scenario cutShort =
        sim -> {
          Web web = new Web(sim, false);
          sim.inject(Fault.of(Fault.Kind.POWER_LOSS, web.server).at(ofMillis(7)));
          sim.client(
              "app",
              host -> {
                Async.spawn(() -> web.get(200_000));
                Async.sleep(ofMillis(10));
              });
        };
    explore(20, cutShort);
    long before = directMemory();
    explore(500, cutShort); // A leak of each answer would be 100 MB.
    assertThat(directMemory() - before).isLessThan(8 << 20);
  }

  private static long directMemory() {
    return ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT).metric().usedDirectMemory();
  }

  @Test
  void addressesOptionsAndHalfClosureWorkThroughTheSocketViews() {
    explore(
        5,
        sim -> {
          SimHost echo =
              sim.host(
                  "echo", host -> Net.listen(host.address(PORT), peer -> peer.transferTo(peer)));
          sim.client(
              "app",
              host -> {
                assertThat(((InetSocketAddress) listen(accepted -> {}).localAddress()).getPort())
                    .isEqualTo(PORT);
                SocketChannel channel =
                    (SocketChannel)
                        open(
                            client(own -> {})
                                .option(ChannelOption.SO_KEEPALIVE, true)
                                .option(ChannelOption.SO_LINGER, -1)
                                .connect(echo.address(PORT)));
                assertThat(channel.remoteAddress()).isEqualTo(echo.address(PORT));
                assertThat(channel.localAddress()).isEqualTo(host.address(49152));
                assertThat(channel.config().getOptions())
                    .containsEntry(ChannelOption.SO_KEEPALIVE, true)
                    .containsEntry(ChannelOption.SO_LINGER, -1)
                    .containsEntry(ChannelOption.TCP_NODELAY, true);
                assertThat(channel.isOutputShutdown()).isFalse();
                Netty.await(channel.shutdownOutput());
                assertThat(channel.isOutputShutdown()).isTrue();
                Netty.await(channel.closeFuture());
              });
        });
  }

  @Test
  void datagramsGoThereAndBack() {
    explore(
        20,
        sim -> {
          SimHost echo =
              sim.host(
                  "echo",
                  host ->
                      udp(
                          (own, packet) ->
                              own.writeAndFlush(
                                  new DatagramPacket(packet.content().retain(), packet.sender()))));
          sim.client(
              "app",
              host -> {
                List<String> replies = new ArrayList<>();
                Channel channel =
                    udp((own, packet) -> replies.add(packet.content().toString(UTF_8)));
                assertThat(channel.config().getOption(ChannelOption.SO_BROADCAST)).isTrue();
                while (replies.isEmpty()) {
                  channel.writeAndFlush(
                      new DatagramPacket(Unpooled.copiedBuffer("ping", UTF_8), echo.address(PORT)));
                  Async.sleep(ofMillis(100));
                }
                assertThat(replies).containsOnly("ping");
              });
        });
  }

  private static Channel udp(BiConsumer<Channel, DatagramPacket> onPacket) throws Exception {
    return open(
        new Bootstrap()
            .group(thisLoop())
            .channel(NioDatagramChannel.class)
            .option(ChannelOption.SO_BROADCAST, true)
            .handler(reading(DatagramPacket.class, onPacket))
            .bind(PORT));
  }

  @Test
  void idleHandlerRunsInVirtualTime() {
    explore(
        3,
        sim -> {
          sim.host(
              "web",
              host ->
                  listen(
                      channel ->
                          channel
                              .pipeline()
                              .addLast(
                                  new IdleStateHandler(600, 0, 0),
                                  new ChannelInboundHandlerAdapter() {
                                    @Override
                                    public void userEventTriggered(
                                        ChannelHandlerContext context, Object idle) {
                                      context.close();
                                    }
                                  })));
          sim.client(
              "app",
              host -> {
                try (Connection silent = Net.connect("web", PORT)) {
                  assertThat(silent.readLine()).isNull();
                  assertThat(sim.now()).isBetween(ofSeconds(600), ofSeconds(601));
                }
              });
        });
  }

  @Test
  void awaitingNettysShutdownNeedsNoOtherThread() {
    explore(
        5,
        sim ->
            sim.client(
                "app",
                host -> {
                  Channel server = listen(channel -> {});
                  Netty.await(thisLoop().shutdownGracefully());
                  assertThat(server.isOpen()).isFalse();
                }));
  }

  @Test
  void groupWithThreadsOfItsOwnIsRefused() {
    assertThatThrownBy(
            () ->
                explore(
                    1,
                    sim ->
                        sim.client(
                            "app",
                            host -> new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()))))
        .hasStackTraceContaining("A second selector")
        .hasStackTraceContaining("Netty.eventLoop");
  }

  @Test
  void transportOtherThanNioIsRefused() {
    IoHandlerFactory withNoSelector =
        new IoHandlerFactory() {
          @Override
          public IoHandler newHandler(ThreadAwareExecutor loop) {
            return LocalIoHandler.newFactory().newHandler(loop);
          }

          @Override
          public boolean isChangingThreadSupported() {
            return true;
          }
        };
    assertThatThrownBy(
            () ->
                explore(
                    1,
                    sim -> {
                      sim.configure(loop -> loop.poller(Netty.poller(withNoSelector)));
                      sim.client("app", host -> {});
                    }))
        .hasStackTraceContaining("cannot be used in a simulation. Use Netty.nio().");
  }
}
