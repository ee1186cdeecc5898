package io.dueloop.netty;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.dueloop.EventLoop;
import io.dueloop.Handle;
import io.dueloop.LoopGroup;
import io.dueloop.LoopObserver;
import io.dueloop.Stall;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Server;
import io.dueloop.net.UdpSocket;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.IoEventLoop;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.BlockingOperationException;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.Promise;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.Pipe;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

@ParameterizedClass(name = "{0}")
@MethodSource("available")
class NettyTest extends NettyFixture {
  private final List<Object> log = new CopyOnWriteArrayList<>();

  NettyTest(Io io) {
    super(io);
  }

  @Test
  void aHandlerRunsOnTheLoopAndWhatItSchedulesRunsWithNoFurtherTraffic() throws Exception {
    EventLoop loop = build(builder()).start();
    Channel server =
        serve(
            loop,
            new Echo() {
              @Override
              public void channelRead(ChannelHandlerContext context, Object data) {
                log.add(EventLoop.current() == loop);
                loop.callLater(
                    ofMillis(2), () -> Async.spawn(() -> super.channelRead(context, data)));
              }
            });
    try (Socket socket = connect(server)) {
      assertThat(exchange(socket, 7)).isEqualTo(7);
    }
    assertThat(log).containsExactly(true);
  }

  @Test
  void nettysTimersAndWorkShareTheLoopsOrder() {
    EventLoop loop = build(builder().clock(new VirtualClock()));
    IoEventLoop netty = Netty.eventLoop(loop);
    loop.callSoon(
        () -> {
          loop.callLater(ofSeconds(2), () -> log.add("ours at 2"));
          netty.schedule(() -> log.add("theirs at 2"), 2, SECONDS);
          netty.schedule(() -> log.add("cancelled"), 1, SECONDS).cancel(true);
          netty.schedule(() -> log.add("never"), Long.MAX_VALUE, SECONDS);
          loop.callLater(ofSeconds(2), () -> log.add("ours again"));
          netty.execute(() -> log.add("execute"));
          loop.callSoon(() -> log.add("soon"));
        });
    loop.runUntilIdle();
    assertThat(log).containsExactly("execute", "soon", "ours at 2", "theirs at 2", "ours again");
  }

  @Test
  void periodicWorkKeepsItsRateOrItsDelayUntilItThrows() {
    VirtualClock clock = new VirtualClock();
    EventLoop loop = build(builder().clock(clock));
    Runnable work =
        () -> {
          log.add(loop.time() / 1_000_000_000);
          clock.advance(ofSeconds(1));
          if (log.size() % 3 == 0) {
            throw new ArithmeticException();
          }
        };
    Future<?> rate = Netty.eventLoop(loop).scheduleAtFixedRate(work, 0, 10, SECONDS);
    loop.runUntilIdle();
    Netty.eventLoop(loop).scheduleWithFixedDelay(work, 9, 10, SECONDS);
    loop.runUntilIdle();
    assertThat(log).containsExactly(0L, 10L, 20L, 30L, 41L, 52L);
    assertThat(rate.cause()).isInstanceOf(ArithmeticException.class);
  }

  @Test
  void anHourOfIdlenessPassesInVirtualTime() throws Exception {
    EventLoop loop = build(builder().clock(new VirtualClock()));
    Promise<Long> idleAt = Netty.eventLoop(loop).newPromise();
    ChannelHandler listener =
        new ChannelInboundHandlerAdapter() {
          @Override
          public void userEventTriggered(ChannelHandlerContext context, Object event) {
            idleAt.trySuccess(loop.time());
          }
        };
    Async.run(
        loop,
        () -> {
          ChannelFuture bound =
              bind(
                  Netty.eventLoop(loop),
                  () -> new ChannelHandler[] {new IdleStateHandler(1, 0, 0, HOURS), listener});
          Netty.await(bound);
          try (Socket silent = connect(bound.channel())) {
            assertThat(ofNanos(Netty.await(idleAt))).isEqualTo(ofHours(1));
          }
        });
  }

  @Test
  void aTaskGetsTheCauseOfAFutureAndCancelsItButNeverACloseFuture() throws Exception {
    EventLoop loop = build(builder().clock(new VirtualClock()));
    IoEventLoop netty = Netty.eventLoop(loop);
    Async.run(
        loop,
        () -> {
          IOException cause = new IOException();
          assertThatThrownBy(
                  () ->
                      Netty.await(
                          netty.submit(
                              () -> {
                                throw cause;
                              })))
              .isSameAs(cause);
          assertThatThrownBy(() -> Netty.await(netty.newFailedFuture(cause))).isSameAs(cause);
          ChannelFuture bound = bind(netty, () -> new ChannelHandler[0]);
          Netty.awaitable(bound).await();
          List<Future<?>> futures = List.of(netty.newPromise(), bound.channel().closeFuture());
          for (Future<?> future : futures) {
            assertThatThrownBy(() -> Async.timeout(ofSeconds(1), () -> Netty.await(future)))
                .isInstanceOf(TimeoutException.class);
          }
          Async.yieldNow();
          assertThat(futures).extracting(Future::isCancelled).containsExactly(true, false);
        });
  }

  @Test
  void blockingOnAFutureInATaskThrows() {
    EventLoop loop = build(builder());
    assertThatThrownBy(() -> Async.run(loop, () -> Netty.eventLoop(loop).newPromise().sync()))
        .isInstanceOf(BlockingOperationException.class);
    assertThatThrownBy(
            () -> Async.run(loop, () -> Netty.eventLoop(loop).shutdownGracefully().sync()))
        .isInstanceOf(BlockingOperationException.class);
  }

  @Test
  void anAwaitInsideAPipelineIsRefusedAndTheTaskGoesOn() throws Exception {
    assumeTrue(io != Io.IO_URING, "There, a task never enters a pipeline.");
    for (TaskThreads kind :
        Stream.of(TaskThreads.values()).filter(TaskThreads::isAvailable).toList()) {
      EventLoop loop = build(builder().taskThreads(kind));
      Async.run(
          loop,
          () -> {
            ChannelFuture bound = bind(Netty.eventLoop(loop), () -> new ChannelHandler[0]);
            Netty.await(bound);
            bound
                .channel()
                .pipeline()
                .addLast(
                    new ChannelOutboundHandlerAdapter() {
                      @Override
                      public void write(
                          ChannelHandlerContext context, Object data, ChannelPromise done) {
                        Async.sleep(ofMillis(1));
                      }
                    });
            assertThat(bound.channel().write("text").cause())
                .hasMessageContaining("inside a Netty handler");
            Async.sleep(ofMillis(1));
          });
    }
  }

  @Test
  void theWatchdogNamesABlockingHandler() throws Exception {
    CompletableFuture<Stall> stall = new CompletableFuture<>();
    LoopObserver observer =
        new LoopObserver() {
          @Override
          public void stallStarted(Stall started) {
            if (started.stack().stream().anyMatch(frame -> frame.getMethodName().equals("join"))) {
              stall.complete(started);
            }
          }
        };
    class Blocker extends Echo {
      @Override
      public void channelRead(ChannelHandlerContext context, Object data) {
        stall.join();
        super.channelRead(context, data);
      }
    }
    EventLoop loop = build(builder().stallThreshold(ofMillis(500)).observer(observer)).start();
    try (Socket socket = connect(serve(loop, new ChannelInboundHandlerAdapter(), new Blocker()))) {
      assertThat(exchange(socket, 1)).isEqualTo(1);
    }
    assertThat(stall.join().culprit()).isEqualTo(Blocker.class.getName() + ".channelRead");
  }

  @Test
  void theStatsCountNettysChannels() throws Exception {
    EventLoop loop = build(builder()).start();
    Channel server = serve(loop, new Echo());
    try (Socket socket = connect(server)) {
      assertThat(exchange(socket, 1)).isEqualTo(1);
      assertThat(loop.stats().channels()).isEqualTo(2);
    }
    loop.close();
    assertThat(loop.stats().channels()).isZero();
  }

  @Test
  void aFutureThatFailsBecauseItsTaskGaveUpIsNotReported() throws Exception {
    EventLoop loop = build(builder());
    var write = Netty.eventLoop(loop).<String>newPromise();
    write.setUncancellable();
    Async.run(
        loop,
        () -> {
          Async.timeoutOrElse(ofMillis(1), () -> Netty.await(write), () -> "late");
          write.setFailure(new ClosedChannelException());
        });
    loop.close();
    assertThat(failures).isEmpty();
  }

  @Test
  void ourConnectionsShareALoopWithNettys() throws Exception {
    assumeTrue(io == Io.NIO);
    EventLoop loop = build(builder());
    byte[] sent = new byte[4 << 20];
    new Random(1).nextBytes(sent);
    Async.run(
        loop,
        () -> {
          ChannelFuture bound =
              bind(Netty.eventLoop(loop), () -> new ChannelHandler[] {new Echo()});
          Netty.await(bound);
          try (Connection connection = Net.connect(bound.channel().localAddress())) {
            connection.write(sent);
            assertThat(connection.readExactly(sent.length)).isEqualTo(sent);
          }
          Netty.await(bound.channel().close());
        });
    loop.runUntilIdle();
    assertThat(loop.stats().channels()).isZero();
  }

  @Test
  void epollRefusesOurSocketsAndNamesTheCure() {
    assumeTrue(io == Io.EPOLL);
    EventLoop loop = build(builder());
    assertThatThrownBy(() -> Async.run(loop, () -> Net.listen(ANY_PORT, connection -> {})))
        .hasMessageContaining("Netty.nio()");
    assertThatThrownBy(
            () ->
                Async.run(
                    loop,
                    () -> {
                      ChannelFuture bound =
                          bind(Netty.eventLoop(loop), () -> new ChannelHandler[0]);
                      Netty.await(bound);
                      Net.connect(bound.channel().localAddress());
                    }))
        .hasMessageContaining("Netty.nio()");
  }

  @Test
  void aLoopWithoutTheirPollerIsRefused() {
    EventLoop plain = build(EventLoop.builder());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Netty.eventLoop(plain))
        .withMessageContaining("Netty.nio()");
  }

  @Test
  void everyHandOffWakesAnIdleLoop() throws Exception {
    EventLoop loop = build(builder()).start();
    serve(loop);
    for (int i = 0; i < 5_000; i++) {
      assertThat(CompletableFuture.supplyAsync(loop::inLoop, loop).get(30, SECONDS)).isTrue();
    }
  }

  @Test
  void anInterruptStopsAWaitingLoopAndLeavesTheFlagSet() throws Exception {
    EventLoop loop = build(builder());
    FutureTask<Boolean> run =
        new FutureTask<>(
            () -> {
              try (loop) {
                loop.runForever();
                return Thread.interrupted();
              }
            });
    Thread thread = new Thread(run);
    thread.start();
    serve(loop);
    while (!waitsInTheKernel(thread)) {
      assertThat(run).isNotDone();
      Thread.sleep(1);
    }
    thread.interrupt();
    assertThat(run.get(30, SECONDS)).isTrue();
  }

  /** Only a poll that may block is inside the alarm. */
  private static boolean waitsInTheKernel(Thread thread) {
    List<StackTraceElement> stack = List.of(thread.getStackTrace());
    return stack.stream()
            .anyMatch(frame -> frame.getClassName().equals(InterruptAlarm.class.getName()))
        && stack.get(0).isNativeMethod()
        && stack.get(0).getMethodName().matches("(?i).*(wait|poll|enter).*");
  }

  @Test
  void closingTheLoopOrShuttingNettyDownClosesItsChannelsAndCancelsItsTimers() throws Exception {
    for (boolean wholeLoop : new boolean[] {true, false}) {
      log.clear();
      EventLoop loop = build(builder()).start();
      IoEventLoop netty = Netty.eventLoop(loop);
      Future<?> timer = netty.schedule(() -> log.add("timer"), 1, HOURS);
      Channel server =
          serve(
              loop,
              new Echo() {
                @Override
                public void channelInactive(ChannelHandlerContext context) {
                  log.add("inactive");
                }

                @Override
                public void handlerRemoved(ChannelHandlerContext context) {
                  log.add("removed");
                }
              });
      try (Socket socket = connect(server)) {
        exchange(socket, 1);
        if (wholeLoop) {
          loop.close();
        } else {
          netty.shutdownGracefully();
        }
        assertThat(netty.awaitTermination(30, SECONDS)).isTrue();
        assertThat(socket.getInputStream().read()).isEqualTo(-1);
      }
      assertThat(log).containsExactly("inactive", "removed");
      assertThat(List.of(server.isOpen(), timer.isCancelled(), loop.isClosed()))
          .containsExactly(false, true, wholeLoop);
    }
  }

  @Test
  void aLongChainOfFollowUpsEndsBeforeTerminationAndAnEndlessOneIsCut() throws Exception {
    for (boolean wholeLoop : new boolean[] {true, false}) {
      for (int length : new int[] {300, Integer.MAX_VALUE}) {
        EventLoop loop = build(builder()).start();
        IoEventLoop netty = Netty.eventLoop(loop);
        CompletableFuture<String> end = new CompletableFuture<>();
        Channel server =
            serve(
                loop,
                new Echo() {
                  @Override
                  public void channelInactive(ChannelHandlerContext context) {
                    followUp(netty, length, end);
                  }
                });
        try (Socket socket = connect(server)) {
          exchange(socket, 1);
          if (wholeLoop) {
            loop.close();
          } else {
            netty.shutdownGracefully();
          }
          assertThat(end.get(30, SECONDS)).isEqualTo(length == 300 ? "ended" : "cut");
          assertThat(netty.awaitTermination(30, SECONDS)).isTrue();
          assertThat(server.isRegistered()).isFalse();
        }
      }
    }
  }

  private static void followUp(IoEventLoop netty, int left, CompletableFuture<String> end) {
    try {
      netty.execute(left == 0 ? () -> end.complete("ended") : () -> followUp(netty, left - 1, end));
    } catch (RejectedExecutionException e) {
      end.complete("cut");
    }
  }

  @Test
  void anErrorFromAHandlerOrAFollowUpIsHeardAndStopsNothing() throws Exception {
    EventLoop loop = build(builder()).start();
    Error error = new StackOverflowError();
    Channel server =
        serve(
            loop,
            new Echo() {
              @Override
              public void channelRead(ChannelHandlerContext context, Object data) {
                super.channelRead(context, data);
                throw error;
              }

              @Override
              public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
                log.add(cause);
              }

              @Override
              public void channelInactive(ChannelHandlerContext context) {
                context
                    .executor()
                    .execute(
                        () -> {
                          throw error;
                        });
                context.executor().execute(() -> log.add("next"));
              }
            });
    try (Socket socket = connect(server)) {
      assertThat(exchange(socket, 1) + exchange(socket, 2)).isEqualTo(3);
      loop.close();
    }
    assertThat(log).containsExactly(error, error, "next");
    assertThat(failures).singleElement().matches(failure -> failure.error() == error);
    failures.clear();
  }

  /** On io_uring, Netty has to hand these over to the loop's thread. */
  @Test
  void aTaskOfEachKindWritesToAChannel() throws Exception {
    byte[] sent = new byte[10_000];
    new Random(1).nextBytes(sent);
    for (TaskThreads kind :
        Stream.of(TaskThreads.values()).filter(TaskThreads::isAvailable).toList()) {
      EventLoop loop = build(builder().taskThreads(kind)).start();
      Channel server =
          serve(
              loop,
              new Echo() {
                @Override
                public void channelActive(ChannelHandlerContext context) {
                  Async.spawn(
                      () -> {
                        for (int i = 0; i < sent.length; i++) {
                          context.writeAndFlush(Unpooled.wrappedBuffer(sent, i, 1));
                        }
                      });
                }
              });
      try (Socket socket = connect(server)) {
        assertThat(socket.getInputStream().readNBytes(sent.length)).isEqualTo(sent);
      }
    }
  }

  @Test
  void aGroupGetsChannelsInTurn() throws Exception {
    try (LoopGroup group = LoopGroup.start(2, builder())) {
      Supplier<ChannelHandler[]> handlers =
          () -> {
            log.add(EventLoop.current());
            return new ChannelHandler[] {new Echo()};
          };
      Channel server = bind(Netty.eventLoopGroup(group), handlers).sync().channel();
      try (Socket first = connect(server);
          Socket second = connect(server)) {
        assertThat(exchange(first, 1) + exchange(second, 2)).isEqualTo(3);
      }
      assertThat(log).containsExactlyInAnyOrderElementsOf(group.loops());
    }
  }

  @Test
  void ourPortsAreFreeAtOnceAndOurClosedChannelsForgotten() throws Exception {
    assumeTrue(io == Io.NIO);
    EventLoop loop = build(builder());
    Async.run(
        loop,
        () -> {
          Netty.await(bind(Netty.eventLoop(loop), () -> new ChannelHandler[0]));
          Server first = Net.listen(ANY_PORT, peer -> {});
          first.close();
          Net.listen(first.address(), peer -> {}).close();
          Pipe pipe = Pipe.open();
          Handle reader = loop.addReader(pipe.source().configureBlocking(false), () -> {});
          Async.yieldNow();
          pipe.source().close();
          pipe.sink().close();
          Async.yieldNow();
          assertThat(reader.isCancelled()).isTrue();
        });
  }

  @Test
  void ourSocketsCanStopAndStartWatchingAgainAndAgain() throws Exception {
    assumeTrue(io == Io.NIO);
    Async.run(
        build(builder()),
        () -> {
          UdpSocket left = UdpSocket.bind(ANY_PORT);
          UdpSocket right = UdpSocket.bind(ANY_PORT);
          ByteBuffer ball = ByteBuffer.allocate(1).put(0, (byte) 7);
          UdpSocket[] sides = {left, right};
          for (int i = 0; i < 1000; i++) {
            UdpSocket to = sides[i % 2];
            Task<InetSocketAddress> sender = Async.spawn(() -> to.receive(ball.clear()));
            Async.yieldNow();
            sides[1 - i % 2].send(ByteBuffer.wrap(new byte[] {(byte) i}), to.address());
            sender.await();
            assertThat(ball.get(0)).isEqualTo((byte) i);
          }
        });
  }

  @Test
  void aChannelThatATaskClosesAsTheLoopClosesGetsItsFollowUps() throws Exception {
    EventLoop loop = build(builder()).start();
    Channel server =
        serve(
            loop,
            new Echo() {
              @Override
              public void channelActive(ChannelHandlerContext context) {
                Async.spawn(
                    () -> {
                      try {
                        context.writeAndFlush(Unpooled.wrappedBuffer(new byte[1]));
                        Async.sleep(ofHours(1));
                      } finally {
                        context.close();
                      }
                    });
              }

              @Override
              public void channelInactive(ChannelHandlerContext context) {
                context.executor().execute(() -> log.add(Async.spawn(() -> {})));
              }
            });
    try (Socket socket = connect(server)) {
      assertThat(socket.getInputStream().read()).isZero();
      assertThat(loop.close(ofSeconds(30))).isTrue();
    }
    assertThat(log).singleElement().matches(task -> ((Task<?>) task).isDone());
  }
}
