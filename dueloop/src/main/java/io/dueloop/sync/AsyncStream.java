package io.dueloop.sync;

import io.dueloop.EventLoop;
import io.dueloop.internal.util.Require;
import java.util.concurrent.Flow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Items that a task reads one by one, waiting for each: Python's asynchronous iterator. It has no
 * operators, since a loop does their work.
 *
 * <pre>{@code
 * try (AsyncStream<String> pages = AsyncStream.generate(emit -> {
 *   for (String name : names) {
 *     emit.accept(fetch(name));
 *   }
 * })) {
 *   for (String page = pages.next(); page != null; page = pages.next()) {
 *     handle(page);
 *   }
 * }
 * }</pre>
 *
 * <p>Any thread may call {@link #generate} and {@link #from}. Their stream belongs to the loop of
 * the first task that reads it, and from then on only that loop's owner may use it. If several
 * tasks read it, each item goes to one of them. A stream of your own needs only {@link #next}.
 *
 * <p>If such a stream is dropped unclosed, its source is stopped once the garbage collector has
 * found it, except in virtual time.
 *
 * <p>A daemon thread, {@code dueloop-cleaner}, stops those sources. It starts with the first such
 * stream on the real clock, and stays. In virtual time, or if its own generator refers to it, a
 * dropped stream stays until the loop closes.
 *
 * @param <T> the items, which are never null
 */
public interface AsyncStream<T> extends AutoCloseable {
  /**
   * Code that produces the items of a stream.
   *
   * @param <T> the items
   */
  @FunctionalInterface
  interface Generator<T> {
    /**
     * Produces the items, in a task on the reader's loop. The stream ends when this returns or
     * throws, and closing the stream cancels that task.
     *
     * @param emit hands over an item, and then suspends until a reader wants more. If that wait is
     *     cancelled, the item is still delivered. The generator's child tasks may call it too.
     */
    void run(Consumer<T> emit) throws Exception;
  }

  /**
   * The items that {@code body} emits. It runs as a task of its own, which the first {@link #next}
   * spawns, and only as far as {@code next} asks. This call does not suspend.
   *
   * <p>{@link #close} cancels that task, and suspends until it has ended, even if the caller is
   * cancelled. It throws a failure of the body that {@code next} has not thrown; a checked one is
   * the cause of a {@link java.util.concurrent.CompletionException}. Called by a task that the body
   * has spawned, it does not wait, since the body may be waiting for that task.
   *
   * <p>The body's own task can neither read nor close the stream, and a child of it that calls
   * {@code next} may wait for itself.
   */
  static <T> AsyncStream<T> generate(Generator<T> body) {
    return GeneratorStream.of(Require.given(body, "body"));
  }

  /**
   * The items of a publisher, which may signal on any thread. This subscribes at once, asks for at
   * most 16 items ahead of the reader, and does not suspend. While a task waits for an item, its
   * loop is not idle.
   *
   * <p>{@link #close} cancels the subscription, drops what was not read, and does not suspend.
   *
   * <p>A stream that is made off any loop and never read stays subscribed.
   */
  static <T> AsyncStream<T> from(Flow.Publisher<T> publisher) {
    StreamSubscriber<T> subscriber = new StreamSubscriber<>();
    Require.given(publisher, "publisher").subscribe(subscriber);
    return new PublisherStream<>(subscriber);
  }

  /**
   * Suspends until there is an item. If it is cancelled, the stream stays open and loses no item.
   *
   * @return the item, or null once the stream has ended or is closed
   * @throws Exception the source's original failure, once, after the items that came before it
   * @throws IllegalStateException outside a task of this stream's loop
   */
  @Nullable T next() throws Exception;

  /**
   * Hands this stream to one subscriber; a second gets an {@link IllegalStateException} in {@code
   * onError}. Call it on the loop that is to read the stream. It does not suspend, and any thread
   * may use the publisher and its subscription.
   *
   * <p>A task calls {@link #next} as far as there is demand, and signals on the loop, so the
   * subscriber must not block. It closes the stream before the last signal, or when the
   * subscription is cancelled. If the loop closes first, the subscriber gets a {@link
   * java.util.concurrent.CancellationException}.
   *
   * <p>If nobody subscribes, the stream is not closed. Nothing is read ahead, so the subscriber
   * learns of the end only when it asks for more.
   *
   * @throws IllegalStateException outside a callback or a task
   */
  default Flow.Publisher<T> toPublisher() {
    return new StreamPublisher<>(EventLoop.current(), this);
  }

  /**
   * Ends the stream, and returns once its source has cleaned up. It may suspend, so call it from a
   * task. It may be called again. Unless it is overridden, it does nothing.
   */
  @Override
  default void close() {}
}
