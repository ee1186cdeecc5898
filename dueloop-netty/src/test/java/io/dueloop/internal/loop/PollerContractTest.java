package io.dueloop.internal.loop;

import static java.nio.channels.SelectionKey.OP_READ;
import static java.nio.channels.SelectionKey.OP_WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.dueloop.EventLoop;
import io.dueloop.Poller;
import io.dueloop.netty.Netty;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What {@link Poller} promises, held against each implementation. It is in this module, which sees
 * both, and in the core's package, which hides the default.
 */
@ParameterizedClass(name = "{0}")
@MethodSource("pollers")
@Timeout(30)
class PollerContractTest {
  private static final long NO_LIMIT = Long.MAX_VALUE;

  private final Function<EventLoop, Poller> factory;
  private final List<Integer> reported = new ArrayList<>();
  private final Pipe pipe = Pipe.open();
  private EventLoop loop;
  private Poller poller;

  PollerContractTest(Function<EventLoop, Poller> factory) throws IOException {
    this.factory = factory;
  }

  static List<Named<Function<EventLoop, Poller>>> pollers() {
    return List.of(
        Named.of("the default", loop -> new SelectorPoller(SelectorProvider.provider())),
        Named.of("Netty's", Netty.nio()));
  }

  /** The loop only attaches and closes the poller. The test makes the other calls in its place. */
  @BeforeEach
  void open() throws IOException {
    loop = EventLoop.builder().poller(built -> poller = factory.apply(built)).build();
    pipe.source().configureBlocking(false);
    pipe.sink().configureBlocking(false);
  }

  @AfterEach
  void close() throws IOException {
    Thread.interrupted();
    loop.close();
    pipe.source().close();
    pipe.sink().close();
  }

  private Poller.Registration watchSource() throws IOException {
    return poller.register(pipe.source(), OP_READ, reported::add);
  }

  private void send() throws IOException {
    pipe.sink().write(ByteBuffer.allocate(1));
  }

  /** Runs the action once this thread is waiting inside the kernel, in the poll that follows. */
  private static CompletableFuture<Void> duringTheWait(Runnable action) {
    Thread polling = Thread.currentThread();
    return CompletableFuture.runAsync(
        () -> {
          while (!isInSelector(polling.getStackTrace())) {
            Thread.onSpinWait();
          }
          action.run();
        });
  }

  private static boolean isInSelector(StackTraceElement[] stack) {
    return stack[0].isNativeMethod()
        && Stream.of(stack).anyMatch(frame -> frame.getMethodName().equals("doSelect"));
  }

  @Test
  void aChannelIsReportedInEachPollForAsLongAsItIsReady() throws IOException {
    watchSource();
    assertThat(poller.poll(0)).isFalse();
    send();
    assertThat(poller.poll(NO_LIMIT)).isTrue();
    assertThat(poller.poll(0)).isTrue();
    pipe.source().read(ByteBuffer.allocate(1));
    assertThat(poller.poll(0)).isFalse();
    assertThat(reported).containsExactly(OP_READ, OP_READ);
  }

  @Test
  void onlyThePresentInterestIsReported() throws IOException {
    Poller.Registration sink = poller.register(pipe.sink(), OP_WRITE, reported::add);
    sink.interest(0);
    assertThat(poller.poll(0)).isFalse();
    sink.interest(OP_WRITE);
    assertThat(poller.poll(0)).isTrue();
    assertThat(reported).containsExactly(OP_WRITE);
  }

  @Test
  void aCancelledChannelStaysOpenAndIsNeitherReportedNorCounted() throws IOException {
    Poller.Registration source = watchSource();
    assertThat(poller.channels()).isOne();
    send();
    source.cancel();
    assertThat(poller.poll(0)).isFalse();
    assertThat(reported).isEmpty();
    assertThat(poller.channels()).isZero();
    assertThat(pipe.source().isOpen()).isTrue();
  }

  @Test
  void aCancelledChannelMayBeRegisteredAgainAtOnce() throws IOException {
    send();
    poller.register(pipe.source(), OP_READ, ops -> reported.add(-1)).cancel();
    watchSource();
    assertThat(poller.poll(0)).isTrue();
    assertThat(reported).containsExactly(OP_READ);
    assertThat(poller.channels()).isOne();
  }

  @Test
  void aClosedChannelCountsUntilTheNextPollAtMostAndItsRegistrationIsHarmless() throws IOException {
    Poller.Registration source = watchSource();
    send();
    pipe.source().close();
    source.interest(OP_READ);
    assertThat(poller.poll(0)).isFalse();
    assertThat(poller.channels()).isZero();
    source.cancel();
    assertThat(poller.poll(0)).isFalse();
  }

  @Test
  void releasingGivesAClosedChannelBackWithoutLosingAnotherOnesEvent() throws IOException {
    poller.register(pipe.sink(), OP_WRITE, reported::add);
    watchSource();
    poller.poll(0);
    reported.clear();
    pipe.sink().close();
    poller.releaseClosed();
    assertThat(pipe.source().read(ByteBuffer.allocate(1))).isEqualTo(-1);
    assertThat(reported).isEmpty();
    assertThat(poller.poll(0)).isTrue();
    assertThat(reported).containsExactly(OP_READ);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 999_999, 1_000_000, 5_500_000})
  void aWaitWithALimitEnds(long nanos) throws IOException {
    watchSource();
    assertThat(poller.poll(nanos)).isFalse();
  }

  @Test
  void aWakeUpEndsTheWait() throws IOException {
    watchSource();
    CompletableFuture<Void> waking = duringTheWait(poller::wakeUp);
    assertThat(poller.poll(NO_LIMIT)).isFalse();
    waking.join();
  }

  @Test
  void aWakeUpBetweenPollsKeepsTheNextFromWaiting() throws IOException {
    watchSource();
    poller.wakeUp();
    assertThat(poller.poll(NO_LIMIT)).isFalse();
  }

  @Test
  void anInterruptEndsTheWaitAndTheFlagIsKept() throws IOException {
    watchSource();
    CompletableFuture<Void> interrupting = duringTheWait(Thread.currentThread()::interrupt);
    assertThat(poller.poll(NO_LIMIT)).isFalse();
    interrupting.join();
    assertThat(poller.poll(NO_LIMIT)).isFalse();
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aWakeUpAfterClosingDoesNoHarm() throws IOException {
    watchSource();
    loop.close();
    assertThatCode(poller::wakeUp).doesNotThrowAnyException();
  }
}
