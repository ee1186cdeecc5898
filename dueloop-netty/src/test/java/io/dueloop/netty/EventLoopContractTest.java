package io.dueloop.netty;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.netty.channel.Channel;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandler;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandle;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.BlockingOperationException;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ScheduledFuture;
import io.netty.util.internal.ThreadExecutorMap;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What Netty's event loops do, held against both its own and ours. */
@ParameterizedClass(name = "{0}")
@ValueSource(strings = {"Netty's", "ours"})
@Timeout(30)
@SuppressWarnings("deprecation") // shutdown and register(Channel) are still part of the contract.
class EventLoopContractTest {
  private static final Runnable NOTHING = Thread::onSpinWait;

  private final LoopGroup loops;
  private final IoEventLoopGroup group;
  private final IoEventLoop loop;

  EventLoopContractTest(String whose) {
    loops =
        whose.equals("ours") ? LoopGroup.start(2, EventLoop.builder().poller(Netty.nio())) : null;
    group =
        loops != null
            ? Netty.eventLoopGroup(loops)
            : new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
    loop = group.next();
  }

  @AfterEach
  void close() throws InterruptedException {
    group.shutdownGracefully(0, 0, SECONDS).sync();
    if (loops != null) {
      loops.close();
    }
  }

  private Throwable thrownOnTheLoop(Callable<?> call) throws InterruptedException {
    return loop.submit(call).await().cause();
  }

  @Test
  void aLoopKnowsItsGroupAndItsTransport() {
    assertThat(group).hasSize(2).allMatch(child -> child.parent() == group);
    assertThat(loop.next()).isSameAs(loop);
    assertThat(loop.isCompatible(NioIoHandle.class)).isTrue();
    assertThat(loop.isIoType(NioIoHandler.class)).isTrue();
    assertThat(loop.isIoType(IoHandler.class)).isFalse();
  }

  @Test
  void anyThreadMayAskWhichThreadIsTheLoops() throws Exception {
    Thread thread = loop.submit(Thread::currentThread).get();
    assertThat(loop.inEventLoop(thread)).isTrue();
    assertThat(loop.isExecutorThread(thread)).isTrue();
    assertThat(loop.inEventLoop()).isFalse();
    assertThat(group.next().inEventLoop(thread)).isFalse();
    assertThat(loop.submit(ThreadExecutorMap::currentExecutor).get()).isSameAs(loop);
  }

  @Test
  void callsThatWouldBlockTheLoopAreRefusedThereAndWorkElsewhere() throws Exception {
    List<Callable<Integer>> work = List.of(() -> 7);
    for (Callable<?> call :
        List.<Callable<?>>of(
            () -> loop.invokeAny(work),
            () -> loop.invokeAny(work, 1, HOURS),
            () -> loop.invokeAll(work),
            () -> loop.invokeAll(work, 1, HOURS))) {
      assertThat(thrownOnTheLoop(call)).isInstanceOf(RejectedExecutionException.class);
    }
    assertThat(thrownOnTheLoop(() -> loop.awaitTermination(1, HOURS)))
        .isInstanceOf(IllegalStateException.class);
    assertThat(thrownOnTheLoop(() -> loop.schedule(NOTHING, 1, HOURS).get()))
        .isInstanceOf(BlockingOperationException.class);
    assertThat(loop.invokeAny(work)).isEqualTo(7);
    assertThat(loop.invokeAll(work).get(0).get()).isEqualTo(7);
  }

  @Test
  void badArgumentsAreRefused() {
    assertThatNullPointerException().isThrownBy(() -> loop.execute(null));
    assertThatNullPointerException().isThrownBy(() -> loop.schedule((Runnable) null, 1, HOURS));
    assertThatNullPointerException().isThrownBy(() -> loop.shutdownGracefully(0, 0, null));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> loop.scheduleAtFixedRate(NOTHING, -1, 1, HOURS));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> loop.scheduleWithFixedDelay(NOTHING, 1, 0, HOURS));
    assertThatIllegalArgumentException().isThrownBy(() -> loop.shutdownGracefully(-1, 1, HOURS));
    assertThatIllegalArgumentException().isThrownBy(() -> loop.shutdownGracefully(2, 1, HOURS));
    assertThat(loop.isShuttingDown()).isFalse();
  }

  @Test
  void aScheduledFutureHasNoNegativeDelayAndNoTies() throws Exception {
    ScheduledFuture<?> past = loop.schedule(NOTHING, -1, HOURS);
    past.sync();
    assertThat(past.getDelay(NANOSECONDS)).isZero();
    assertThat(past.cancel(false)).isFalse();
    Callable<ScheduledFuture<?>> never = () -> loop.schedule(NOTHING, Long.MAX_VALUE, HOURS);
    ScheduledFuture<?> first = loop.submit(never).get();
    ScheduledFuture<?> second = loop.submit(never).get();
    assertThat(first.compareTo(second)).isNegative();
    assertThat(second.compareTo(first)).isPositive();
  }

  @Test
  void anErrorGoesToItsFutureAndEndsPeriodicWork() throws Exception {
    Error error = new OutOfMemoryError("not really");
    AtomicInteger runs = new AtomicInteger();
    Runnable work =
        () -> {
          runs.incrementAndGet();
          throw error;
        };
    assertThat(loop.submit(work).await().cause()).isSameAs(error);
    assertThat(loop.scheduleAtFixedRate(work, 0, 1, NANOSECONDS).await().cause()).isSameAs(error);
    assertThat(loop.schedule(runs::get, 2, MILLISECONDS).get()).isEqualTo(2);
  }

  @Test
  void periodicWorkMayCancelItself() throws Exception {
    CompletableFuture<Future<?>> self = new CompletableFuture<>();
    AtomicInteger runs = new AtomicInteger();
    Runnable work =
        () -> {
          runs.incrementAndGet();
          self.join().cancel(false);
        };
    self.complete(loop.scheduleWithFixedDelay(work, 0, 1, NANOSECONDS));
    assertThat(self.get().await().isCancelled()).isTrue();
    assertThat(loop.schedule(runs::get, 2, MILLISECONDS).get()).isEqualTo(1);
  }

  @Test
  void terminationRunsAcceptedWorkEndsTheRestAndRefusesMore() throws Exception {
    Channel channel = loop.register(new NioServerSocketChannel()).sync().channel();
    Future<?> timer = loop.submit(() -> loop.schedule(NOTHING, 1, HOURS)).get();
    Future<?> accepted = loop.submit(NOTHING);
    assertThat(loop.shutdownGracefully(0, 10, SECONDS).sync()).isSameAs(loop.terminationFuture());
    assertThat(List.of(accepted.isSuccess(), timer.isCancelled(), !channel.isOpen()))
        .containsOnly(true);
    assertThat(List.of(loop.isShuttingDown(), loop.isShutdown(), loop.isTerminated()))
        .containsOnly(true);
    assertThat(group.isTerminated()).isFalse();
    assertThatThrownBy(() -> loop.execute(NOTHING)).isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(() -> loop.submit(NOTHING)).isInstanceOf(RejectedExecutionException.class);
    assertThatThrownBy(() -> loop.schedule(NOTHING, 1, HOURS))
        .isInstanceOf(RejectedExecutionException.class);
    Channel late = new NioServerSocketChannel();
    assertThat(loop.register(late).cause()).isInstanceOf(RejectedExecutionException.class);
    assertThat(late.isOpen()).isFalse();
  }

  @Test
  void shutdownRefusesWorkAtOnce() throws Exception {
    CompletableFuture<String> release = new CompletableFuture<>();
    Future<String> busy = loop.submit(release::join);
    try {
      loop.shutdown();
      assertThat(loop.isShutdown()).isTrue();
      assertThat(loop.isTerminated()).isFalse();
      assertThatThrownBy(() -> loop.execute(NOTHING))
          .isInstanceOf(RejectedExecutionException.class);
    } finally {
      release.complete("ran");
    }
    assertThat(loop.awaitTermination(30, SECONDS)).isTrue();
    assertThat(busy.getNow()).isEqualTo("ran");
  }
}
