package io.dueloop.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.util.Recycler;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.ThreadAwareExecutor;
import io.netty.util.internal.ThreadExecutorMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What Netty ties to a thread: a transport such as io_uring, and caches. */
@Timeout(30)
class ThreadsTest {
  private final Set<Thread> callers = ConcurrentHashMap.newKeySet();

  static List<TaskThreads> kinds() {
    return Stream.of(TaskThreads.values()).filter(TaskThreads::isAvailable).toList();
  }

  private final class FakeIoUringHandler implements IoHandler {
    @Override
    public void initialize() {
      callers.add(Thread.currentThread());
    }

    @Override
    public int run(IoHandlerContext context) {
      callers.add(Thread.currentThread());
      return 0;
    }

    @Override
    public IoRegistration register(IoHandle handle) {
      callers.add(Thread.currentThread());
      throw new LinkageError("The fake has no channels.");
    }

    @Override
    public void destroy() {
      callers.add(Thread.currentThread());
    }

    @Override
    public void wakeup() {}

    @Override
    public boolean isCompatible(Class<? extends IoHandle> type) {
      return false;
    }
  }

  private static final class Handle implements IoHandle {
    @Override
    public void handle(IoRegistration registration, IoEvent event) {}

    @Override
    public void close() {}
  }

  private EventLoop.Builder onTheFake() {
    return EventLoop.builder()
        .poller(
            Netty.poller(
                new IoHandlerFactory() {
                  @Override
                  public IoHandler newHandler(ThreadAwareExecutor executor) {
                    return new FakeIoUringHandler();
                  }

                  @Override
                  public boolean isChangingThreadSupported() {
                    return true;
                  }
                }));
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void onlyTheLoopsThreadCallsIoUring(TaskThreads kind) throws Exception {
    Thread thread;
    try (EventLoop loop = onTheFake().taskThreads(kind).build().start()) {
      IoEventLoop netty = Netty.eventLoop(loop);
      Future<?> registered = Async.submit(loop, () -> netty.register(new Handle())).get();
      assertThat(registered.await().cause()).isInstanceOf(LinkageError.class);
      thread = netty.submit(Thread::currentThread).get();
    }
    assertThat(callers).containsExactly(thread);
  }

  @Test
  void ioUringIsRefusedByNameOnASecondThread() throws Exception {
    EventLoop loop = onTheFake().build();
    try (loop) {
      IoEventLoop netty = Netty.eventLoop(loop);
      netty.register(new Handle());
      loop.runUntilIdle();
      Future<?> second = netty.register(new Handle());
      CompletableFuture.runAsync(loop::runUntilIdle, work -> new Thread(work).start()).get();
      assertThat(second.cause()).hasMessageContainingAll("FakeIoUringHandler", "one thread");
    }
    assertThat(callers).containsExactly(Thread.currentThread());
  }

  @Test
  void aTransportThatSaysItCannotChangeThreadsIsRefusedByName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Netty.poller(executor -> new FakeIoUringHandler()))
        .withMessageContainingAll("ThreadsTest", "setSingleIssuer(false)");
  }

  private record Pooled(Recycler.Handle<Pooled> handle) {}

  private static boolean recycles() {
    Recycler<Pooled> pool =
        new Recycler<>() {
          @Override
          protected Pooled newObject(Recycler.Handle<Pooled> handle) {
            return new Pooled(handle);
          }
        };
    Pooled first = pool.get();
    first.handle().recycle(first);
    return pool.get() == first;
  }

  /** A buffer that goes to a thread's cache stays allocated in its arena. */
  private static boolean cachesBuffers() {
    PooledByteBufAllocator allocator =
        new PooledByteBufAllocator(false, 1, 0, 8192, 4, 8, 8, false);
    allocator.heapBuffer(64).release();
    return allocator.metric().heapArenas().get(0).numActiveAllocations() == 1;
  }

  private static List<Boolean> caches() {
    return List.of(cachesBuffers(), recycles());
  }

  @ParameterizedTest
  @MethodSource("kinds")
  void theLoopsThreadHasCachesAndTasksHaveNone(TaskThreads kind) throws Exception {
    EventLoop.Builder builder = EventLoop.builder().poller(Netty.nio()).taskThreads(kind);
    try (EventLoop loop = builder.build().start()) {
      assertThat(Netty.eventLoop(loop).submit(ThreadsTest::caches).get())
          .containsExactly(true, false);
    }
    try (EventLoop loop = builder.build()) {
      new FastThreadLocalThread(loop::runForever).start();
      assertThat(Netty.eventLoop(loop).submit(ThreadsTest::caches).get())
          .containsExactly(true, true);
      assertThat(Async.submit(loop, ThreadsTest::caches).get()).containsExactly(false, false);
    }
  }

  @Test
  void aBorrowedThreadCanHaveTheRecyclerAndKeepsNothingOfTheLoop() {
    try (EventLoop loop = EventLoop.builder().poller(Netty.nio()).build()) {
      Future<List<Boolean>> caches = Netty.eventLoop(loop).submit(ThreadsTest::caches);
      FastThreadLocalThread.runWithFastThreadLocal(loop::runUntilIdle);
      assertThat(caches.getNow()).containsExactly(true, true);
      Future<?> mapped = Netty.eventLoop(loop).submit(ThreadExecutorMap::currentExecutor);
      loop.runUntilIdle();
      assertThat(mapped.getNow()).isSameAs(Netty.eventLoop(loop));
    }
    assertThat(ThreadExecutorMap.currentExecutor()).isNull();
  }
}
