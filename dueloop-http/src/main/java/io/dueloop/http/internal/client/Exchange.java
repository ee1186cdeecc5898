package io.dueloop.http.internal.client;

import static java.util.Objects.requireNonNull;

import io.dueloop.EventLoop;
import io.dueloop.TimerHandle;
import io.dueloop.http.HttpException;
import io.dueloop.http.internal.message.Body;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.message.ResponseMessage;
import io.dueloop.http.internal.message.Settings;
import io.dueloop.http.internal.wire.MessageWriter;
import io.dueloop.http.internal.wire.ResponseReader;
import io.dueloop.internal.util.Nanos;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.task.Timeout;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response, on one connection. A small request is written by the caller's task.
 * Any other gets a task of its own, the upload, so that the response is read meanwhile.
 *
 * <p>It is over once both the upload and the response have ended, or either has failed. Then the
 * connection goes back to the pool. The place in the pool is the caller's until {@link #run} has
 * returned, so that a retry keeps it, and is this exchange's from then on.
 */
final class Exchange {
  /** A body of this size fits the connection's buffer, whether or not the server reads. */
  private static final int SMALL = 32 << 10;

  /** How long a body waits for 100 Continue, which a server need not send. */
  private static final Duration CONTINUE_WAIT = Duration.ofSeconds(1);

  private static final int MOST_INTERIM_RESPONSES = 100;

  final EventLoop loop;
  final ClientConnection connection;

  /** The response's body, once there is one. */
  @Nullable ResponseInput body;

  private final @Nullable Pool pool;
  private final RequestMessage request;
  private final Settings settings;

  /** Null unless the upload runs. */
  private @Nullable Task<?> upload;

  /** Null unless the upload is waiting for 100 Continue. */
  private @Nullable Promise<Boolean> mayContinue;

  /** Null unless the caller is waiting for the response's headers. */
  private @Nullable Timeout headLimit;

  /** What this side has ended the exchange with. It explains why the connection's reads throw. */
  private @Nullable Throwable failure;

  private long uploadEnded;
  private int status;
  private boolean sent;
  private boolean keepAlive;
  private boolean received;
  private boolean ownsPlace;
  private boolean over;

  /** With no pool, it is a WebSocket's handshake. */
  Exchange(
      @Nullable Pool pool, ClientConnection connection, RequestMessage request, Settings settings) {
    this.pool = pool;
    this.connection = connection;
    this.request = request;
    this.settings = settings;
    loop = EventLoop.current();
    uploadEnded = loop.time();
    connection.exchange = this;
  }

  /**
   * Sends the request, and suspends for the final response's headers. If it throws, the connection
   * is closed.
   *
   * @param start the request's first line and the client's own header lines
   */
  ResponseMessage run(String start) throws IOException {
    try {
      if (request.content instanceof Body.Bytes given
          && given.bytes().length <= (expectsContinue() ? 0 : SMALL)) {
        send(start, false);
      } else {
        boolean waits = expectsContinue();
        mayContinue = waits ? new Promise<>() : null;
        upload = Async.spawn("http-upload", () -> upload(start, waits));
      }
      ResponseMessage response = respond(readFinalHead());
      ownsPlace = true;
      if (over) {
        freePlace();
      } else if (pool != null) {
        pool.readAheadSoon();
      }
      return response;
    } catch (Throwable e) {
      end(false);
      throw Sneaky.<RuntimeException>rethrow(e instanceof IOException io ? explain(io) : e);
    }
  }

  /** Whether the server may have closed an idle connection just as the request went out. */
  boolean metStaleConnection(IOException thrown) {
    return connection.reused
        && failure == null
        && status == 0
        && !connection.reader.isInHead()
        && !(thrown instanceof SocketTimeoutException);
  }

  private boolean expectsContinue() {
    return request.fields.hasToken("Expect", "100-continue");
  }

  private void send(String start, boolean waits) throws Exception {
    MessageWriter.Mode mode =
        switch (request.method()) {
          case "POST", "PUT", "PATCH" -> MessageWriter.Mode.SEND;
          default -> MessageWriter.Mode.SEND_IF_ANY;
        };
    try (MessageWriter writer =
        new MessageWriter(connection.wire, request.fields, request.content, mode)) {
      if (waits) {
        writer.sendHead(start);
        if (!awaitContinue()) {
          return;
        }
        writer.sendBody();
      } else {
        writer.send(start);
      }
      sent = true;
    }
  }

  private boolean awaitContinue() throws Exception {
    Promise<Boolean> answer = requireNonNull(mayContinue);
    TimerHandle silence = loop.callLater(CONTINUE_WAIT, () -> answer.complete(true));
    try {
      return answer.await();
    } finally {
      silence.cancel();
      mayContinue = null;
    }
  }

  private void upload(String start, boolean waits) {
    try {
      send(start, waits);
    } catch (Throwable e) {
      uploadFailed(e);
    } finally {
      upload = null;
      uploadEnded = loop.time();
      if (received) {
        end(sent);
      } else {
        restartHeadLimit();
      }
    }
  }

  private void uploadFailed(Throwable cause) {
    boolean ofIo = cause instanceof IOException;
    if (ofIo && connection.wire.connection.failure() != null) {
      return; // A server may answer and close without reading. If it has not, the read throws.
    }
    // With the whole response in hand, the caller has no call left that could throw.
    boolean unheard = over || received;
    boolean peersFault =
        ofIo
            && (over
                || request.content instanceof Body.Received
                || connection.wire.control.caused(cause));
    fail(
        cause instanceof CancelledError
            ? new IOException("The request's body was cancelled.")
            : cause);
    if (unheard && !peersFault) {
      throw Sneaky.<RuntimeException>rethrow(cause); // For the loop to report.
    }
  }

  private void restartHeadLimit() {
    if (headLimit != null && upload == null && !loop.isClosed()) {
      headLimit.rescheduleAfter(settings.stallTimeout);
    }
  }

  /** While the upload runs, the limit on its writes stands in for the one on the headers. */
  private HttpResponse readFinalHead() throws IOException {
    try {
      return Timeout.call(
          upload == null ? settings.stallTimeout : Timeout.NEVER,
          limit -> {
            headLimit = limit;
            return skipInterimResponses();
          });
    } catch (TimeoutException e) {
      throw new SocketTimeoutException(
          connection.wire.connection.remoteAddress()
              + " has not answered in "
              + Nanos.text(Nanos.of(settings.stallTimeout))
              + ", which is the limit of HttpOptions.withStallTimeout.");
    } finally {
      headLimit = null;
    }
  }

  private HttpResponse skipInterimResponses() throws IOException {
    for (int count = 0; count <= MOST_INTERIM_RESPONSES; count++) {
      HttpResponse head = connection.reader.readResponse(request.method().equals("HEAD"));
      status = head.status().code();
      if (status == 101 && pool != null) {
        throw new ProtocolException("The server switched protocols, which nobody asked it to do.");
      } else if (status == 101 || status >= 200) {
        return head;
      } else if (status == 100 && mayContinue != null) {
        mayContinue.complete(true);
      }
      restartHeadLimit();
    }
    throw new ProtocolException(
        "The server sent over " + MOST_INTERIM_RESPONSES + " responses of 1xx, and no final one.");
  }

  private ResponseMessage respond(HttpResponse head) throws IOException {
    ResponseReader reader = connection.reader;
    keepAlive = HttpUtil.isKeepAlive(head) && !reader.bodyEndsWithStream();
    if (mayContinue != null) {
      mayContinue.complete(status < 300 && reader.isInBody());
    }
    Body content = Body.NONE;
    if (pool != null && reader.isInBody()) {
      ResponseInput input = new ResponseInput(this, settings.bodyLimit);
      body = input;
      input.takeArrivals();
      content = new Body.Received(input);
    } else if (pool != null) {
      responseEnded();
    }
    return new ResponseMessage(status, Headers.of(head), content);
  }

  /** Whether the server's silence is explained by its having had the request to read. */
  boolean isServerStillReading() {
    return !over
        && connection.wire.connection.failure() == null
        && (upload != null
            || Nanos.since(uploadEnded, loop.time()) < Nanos.of(settings.stallTimeout));
  }

  /** After a success, the server may still be reading the upload, so that goes on. */
  void responseEnded() {
    received = true;
    body = null;
    if (upload == null || status >= 300) {
      end(sent);
    }
  }

  /** Ends it, and has the calls that wait for the server throw this. */
  void fail(Throwable cause) {
    if (!over) {
      failure = cause;
      end(false);
    }
  }

  /** Ends it, unless the whole response has come. */
  void abandon() {
    if (!received) {
      end(false);
    }
  }

  /** What to throw for a read that has failed. What the body's writer threw unchecked is thrown. */
  IOException explain(IOException thrown) {
    if (failure == null) {
      return thrown;
    } else if (failure instanceof RuntimeException || failure instanceof Error) {
      throw Sneaky.<RuntimeException>rethrow(failure);
    }
    // The status of a received body's failure is meant for the client that sent that body.
    return failure instanceof IOException io
            && (!(io instanceof HttpException) || request.content instanceof Body.Received)
        ? io
        : new IOException("The request's body threw " + failure, failure);
  }

  private void end(boolean whole) {
    if (over) {
      return;
    }
    over = true;
    body = null;
    connection.exchange = null;
    if (loop.isClosed()) {
      return; // It has closed the connection and ended the upload.
    }
    boolean reusable = whole && keepAlive && connection.isClean();
    if (!whole) {
      connection.wire.connection.abort();
    } else if (!reusable) {
      connection.wire.connection.close();
    }
    if (upload != null) {
      upload.cancel();
    }
    if (pool != null) {
      pool.giveBack(connection, reusable);
    }
    if (ownsPlace) {
      freePlace();
    }
  }

  private void freePlace() {
    if (pool != null) {
      pool.freePlace();
    }
  }
}
