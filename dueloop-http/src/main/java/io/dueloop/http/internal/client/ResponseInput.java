package io.dueloop.http.internal.client;

import io.dueloop.http.internal.message.BodyInput;
import io.dueloop.http.internal.wire.ResponseReader;
import io.dueloop.internal.util.ByteQueue;
import io.dueloop.internal.util.Nanos;
import io.dueloop.task.Async;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body of a response, as it comes from the server. It takes a small body off the connection
 * before anybody asks, so that a caller who looks only at the status holds no place in the pool.
 */
final class ResponseInput extends BodyInput {
  private static final int MOST_AHEAD = 64 << 10;

  private final Exchange exchange;
  private final ResponseReader reader;

  /** What has been taken off the connection and not fetched. */
  private final ByteQueue ahead = new ByteQueue();

  /** What follows the bytes that are ahead, if the body has failed. */
  private @Nullable IOException broken;

  private @Nullable Task<?> readingAhead;
  private long lastFetch;
  private boolean begun;
  private boolean fetching;

  /** Once it is set, the connection may be serving another request. */
  private boolean arrived;

  ResponseInput(Exchange exchange, int bodyLimit) {
    super(bodyLimit, exchange.connection.reader.length());
    this.exchange = exchange;
    reader = exchange.connection.reader;
    lastFetch = exchange.loop.time();
  }

  /** Takes what has come with the headers. It does not suspend. */
  void takeArrivals() {
    try {
      while (reader.pollBody(ahead) && hasRoom() && exchange.connection.hasArrivals()) {
        exchange.connection.wire.fill();
      }
      noteEnd();
    } catch (IOException e) {
      breakOff(e);
    }
  }

  private boolean hasRoom() {
    return ahead.size() <= MOST_AHEAD;
  }

  private boolean isComing() {
    return !arrived && broken == null;
  }

  private void noteEnd() {
    if (!reader.isInBody()) {
      arrived = true;
      exchange.responseEnded();
    }
  }

  private void breakOff(IOException cause) {
    broken = broken != null ? broken : cause;
    exchange.abandon();
  }

  private void receive(ByteQueue into) {
    try {
      reader.readBody(into);
      noteEnd();
    } catch (IOException e) {
      if (!(e instanceof SocketTimeoutException && exchange.isServerStillReading())) {
        breakOff(e);
      }
    }
  }

  /** Starts a task that takes a small body as it comes, until somebody begins to read it. */
  void readAhead() {
    if (readingAhead == null && !begun && hasRoom() && length() <= MOST_AHEAD) {
      readingAhead =
          Async.spawn(
              "http-read-ahead",
              () -> {
                while (!begun && isComing() && hasRoom()) {
                  receive(ahead);
                }
              });
    }
  }

  void giveUpIfUnreadFor(long nanos) {
    if (!fetching && isComing() && Nanos.since(lastFetch, exchange.loop.time()) >= nanos) {
      breakOff(
          new IOException(
              "Nobody read this body for "
                  + Nanos.text(nanos)
                  + " while other requests waited for its connection. Read it sooner, or raise HttpOptions.withMaxConnectionsPerOrigin."));
    }
  }

  @Override
  protected boolean fetch(ByteQueue into) throws IOException {
    begun = true;
    int before = into.size();
    if (ahead.isEmpty() && isComing()) {
      awaitBytes(into);
    }
    if (!ahead.isEmpty()) {
      into.add(ahead.view());
      ahead.clear();
    }
    if (broken != null && into.size() == before) {
      throw exchange.explain(broken);
    }
    return !arrived;
  }

  private void awaitBytes(ByteQueue into) {
    fetching = true;
    try {
      if (readingAhead != null && !readingAhead.isDone()) {
        Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(readingAhead));
      }
      for (int before = into.size(); ahead.isEmpty() && isComing() && into.size() == before; ) {
        receive(into);
      }
    } finally {
      fetching = false;
      lastFetch = exchange.loop.time();
    }
  }

  @Override
  protected void finished(boolean atEnd) {
    if (isComing()) {
      breakOff(new IOException("The response was closed while its body was being read."));
    }
    ahead.clear();
  }
}
