package io.dueloop.sync;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Task;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.SubmissionPublisher;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import reactor.adapter.JdkFlowAdapter;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** Streams that are read from a publisher, and streams that feed a subscriber. */
@OnEachKind
class FlowTest extends LoopFixture {
  FlowTest(TaskThreads threads) {
    super(threads);
  }

  private static <T> AsyncStream<T> streamOf(Flux<T> flux) {
    return AsyncStream.from(JdkFlowAdapter.publisherToFlowPublisher(flux));
  }

  private static <T> Flux<T> fluxOf(AsyncStream<T> stream) {
    return JdkFlowAdapter.flowPublisherToFlux(stream.toPublisher());
  }

  private void count(Consumer<Integer> emit) {
    try {
      for (int i = 0; ; i++) {
        emit.accept(i);
      }
    } finally {
      Async.sleep(ofMillis(5));
      note("cleaned");
    }
  }

  @Test
  void aPublisherIsAskedForAtMostSixteenAheadAndCancelledByClose() throws Exception {
    AtomicLong requested = new AtomicLong();
    Flux<Integer> numbers =
        Flux.range(0, 1000).doOnRequest(requested::addAndGet).doOnCancel(noting("cancelled"));
    inTask(
        () -> {
          AsyncStream<Integer> stream = streamOf(numbers);
          for (int i = 0; i < 100; i++) {
            assertThat(requested.get() - i).isBetween(1L, 16L);
            assertThat(stream.next()).isEqualTo(i);
          }
          stream.close();
          stream.close();
          assertThat(stream.next()).isNull();
        });
    assertThat(log).containsExactly("cancelled@0");
  }

  @Test
  void aPublishersFailureComesOnceAfterItsItems() throws Exception {
    IOException failure = new IOException("source");
    AsyncStream<String> stream = streamOf(Flux.just("a").concatWith(Flux.error(failure)));
    inTask(
        () -> {
          assertThat(stream.next()).isEqualTo("a");
          assertThatThrownBy(stream::next).isSameAs(failure);
          assertThat(stream.next()).isNull();
        });
  }

  @Test
  void aPublisherThatIgnoresDemandIsCancelledAndNamed() throws Exception {
    AsyncStream<Integer> stream =
        AsyncStream.from(
            subscriber -> {
              subscriber.onSubscribe(
                  new Flow.Subscription() {
                    @Override
                    public void request(long count) {}

                    @Override
                    public void cancel() {
                      note("cancelled");
                    }
                  });
              IntStream.range(0, 100).forEach(subscriber::onNext);
            });
    inTask(
        () -> {
          for (int i = 0; i < 16; i++) {
            assertThat(stream.next()).isEqualTo(i);
          }
          assertThatThrownBy(stream::next).hasMessageContaining("more items than were requested");
        });
    assertThat(log).containsExactly("cancelled@0");
  }

  @Test
  void anItemPublishedAsANextIsCancelledReachesOneReader() {
    for (int iterations = 0; iterations < 4; iterations++) {
      log.clear();
      try (SubmissionPublisher<String> publisher = new SubmissionPublisher<>(Runnable::run, 4)) {
        AsyncStream<String> stream = AsyncStream.from(publisher);
        Task<?> first = Async.spawn(loop, () -> note(stream.next()));
        Async.spawn(loop, () -> note(stream.next()));
        loop.runOnce();
        publisher.submit("a");
        for (int i = 0; i < iterations; i++) {
          loop.runOnce();
        }
        first.cancel();
      }
      loop.runUntilIdle();
      assertThat(log).containsOnlyOnce("a@0");
    }
  }

  @Test
  void itemsFromAnotherThreadArriveInOrder() throws Exception {
    AsyncStream<Integer> stream = streamOf(Flux.range(0, 5000).publishOn(Schedulers.single()));
    Async.run(
        realLoop(),
        () -> {
          for (int i = 0; i < 5000; i++) {
            assertThat(stream.next()).isEqualTo(i);
          }
          assertThat(stream.next()).isNull();
        });
  }

  @Test
  void aStreamFeedsReactorOnAnotherThreadAndIsClosedWhenItHasEnough() {
    EventLoop running = realLoop().start();
    CompletableFuture<Integer> emitted = new CompletableFuture<>();
    AsyncStream<Integer> numbers =
        AsyncStream.generate(
            emit -> {
              int count = 0;
              try {
                while (true) {
                  emit.accept(count++);
                }
              } finally {
                emitted.complete(count);
              }
            });
    Flux<Integer> flux = Async.submit(running, () -> fluxOf(numbers)).join();
    assertThat(flux.publishOn(Schedulers.single(), 4).take(500).collectList().block())
        .isEqualTo(IntStream.range(0, 500).boxed().toList());
    assertThat(emitted.join()).isBetween(500, 504);
  }

  @Test
  void aSubscriptionCancelledInAnyIterationClosesTheStreamOnce() throws Exception {
    for (int iterations = 0; iterations < 6; iterations++) {
      log.clear();
      AsyncStream<Integer> stream = AsyncStream.generate(this::count);
      Flux<Integer> flux =
          Async.run(
              loop,
              () -> {
                stream.next();
                return fluxOf(stream);
              });
      Disposable subscription = flux.subscribe();
      for (int i = 0; i < iterations; i++) {
        loop.runOnce();
      }
      subscription.dispose();
      loop.runUntilIdle();
      assertThat(log).containsExactly("cleaned@" + 5 * (iterations + 1));
    }
  }

  @Test
  void aStreamOfOnesOwnThatNeverSuspendsLeavesTheLoopToOthers() throws Exception {
    AtomicLong sent = new AtomicLong();
    AsyncStream<Long> endless = sent::incrementAndGet;
    inTask(
        () -> {
          Disposable subscription = fluxOf(endless).subscribe();
          while (sent.get() == 0) {
            Async.yieldNow();
          }
          subscription.dispose();
        });
    loop.runUntilIdle();
    assertThat(sent.get()).isBetween(1L, 128L);
  }

  @Test
  void aStreamsErrorReachesTheSubscriber() throws Exception {
    AssertionError error = new AssertionError("source");
    AsyncStream<String> failing =
        () -> {
          throw error;
        };
    inTask(() -> assertThatThrownBy(AsyncStream.from(failing.toPublisher())::next).isSameAs(error));
  }

  @Test
  void aSubscriberThatThrowsIsReportedAndItsStreamClosed() throws Exception {
    LinkageError fatal = new LinkageError("Reactor lets this one through");
    Async.run(loop, () -> fluxOf(AsyncStream.generate(this::count)))
        .subscribe(
            item -> {
              throw fatal;
            });
    loop.runUntilIdle();
    assertThat(takeFailures()).singleElement().extracting(LoopFailure::error).isSameAs(fatal);
    assertThat(log).containsExactly("cleaned@5");
  }

  @Test
  void aClosingLoopTellsEverySubscriber() throws Exception {
    List<Flux<Integer>> fluxes = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      fluxes.add(Async.run(loop, () -> fluxOf(AsyncStream.generate(this::count))));
    }
    List<Throwable> errors = new ArrayList<>();
    fluxes.get(0).subscribe(item -> {}, errors::add);
    for (int i = 0; i < 5; i++) {
      loop.runOnce();
    }
    fluxes.get(1).subscribe(item -> {}, errors::add);
    loop.close();
    fluxes.get(2).subscribe(item -> {}, errors::add);
    assertThat(errors).hasSize(3).hasOnlyElementsOfType(CancellationException.class);
    assertThat(log).contains("cleaned@5");
  }

  @Test
  @Tag("slow")
  void anHttpBodyOfEightTimesTheHeapIsRead() throws Exception {
    assumeTrue(threads == kinds().get(0));
    try (ChildJvm child =
        new ChildJvm("", List.of("-Xmx16m", "-XX:+UseSerialGC"), Download.class)) {
      assertThat(child.finish(0))
          .contains("read " + Download.SIZE + " bytes")
          .doesNotContain("OutOfMemoryError");
    }
  }

  /** Reads a body from a server on loopback, and stalls until that server can write no more. */
  static final class Download {
    static final long SIZE = 128L << 20;
    private static final AtomicLong WRITTEN = new AtomicLong();

    public static void main(String[] args) throws Exception {
      HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
      server.createContext(
          "/",
          exchange -> {
            exchange.sendResponseHeaders(200, SIZE);
            byte[] block = new byte[1 << 16];
            try (OutputStream body = exchange.getResponseBody()) {
              do {
                body.write(block);
              } while (WRITTEN.addAndGet(block.length) < SIZE);
            }
          });
      server.start();
      try {
        URI uri = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
        HttpClient client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        System.out.println("read " + Async.run(() -> read(client, uri)) + " bytes");
      } finally {
        server.stop(0);
      }
    }

    private static long read(HttpClient client, URI uri) throws Exception {
      HttpRequest request = HttpRequest.newBuilder(uri).build();
      var response =
          Async.await(client.sendAsync(request, HttpResponse.BodyHandlers.ofPublisher()));
      long bytes = 0;
      try (AsyncStream<List<ByteBuffer>> body = AsyncStream.from(response.body())) {
        long before;
        do {
          before = WRITTEN.get();
          Async.sleep(ofMillis(100));
        } while (WRITTEN.get() > before);
        for (List<ByteBuffer> part = body.next(); part != null; part = body.next()) {
          bytes += part.stream().mapToLong(ByteBuffer::remaining).sum();
        }
      }
      return bytes;
    }

    private Download() {}
  }
}
