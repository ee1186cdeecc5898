package io.dueloop.http.internal.server;

import static java.util.Objects.requireNonNull;

import io.dueloop.http.HttpException;
import io.dueloop.http.Response;
import io.dueloop.http.internal.message.Body;
import io.dueloop.http.internal.message.BodyInput;
import io.dueloop.http.internal.message.Headers;
import io.dueloop.http.internal.message.RequestMessage;
import io.dueloop.http.internal.message.ResponseMessage;
import io.dueloop.http.internal.websocket.Handshake;
import io.dueloop.http.internal.wire.MessageWriter;
import io.dueloop.http.internal.wire.MessageWriter.Mode;
import io.dueloop.internal.util.Log;
import io.dueloop.internal.util.Sneaky;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroupException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One request and its response. A failure before the response has begun becomes another response.
 * After that, it cuts the connection.
 */
final class Exchange {
  /** Causes may form a circle. */
  private static final int MOST_CAUSES = 16;

  private final ServerConnection on;

  /** Null for a request that could not be read. */
  private final @Nullable RequestHead head;

  private @Nullable RequestBody body;

  /** What the handler reads: the body, or what it inflates to. */
  private @Nullable BodyInput input;

  private boolean begun;
  private boolean keepAlive;

  Exchange(ServerConnection on, @Nullable RequestHead head) {
    this.on = on;
    this.head = head;
  }

  /** Handles the request, and returns whether the connection can take another. */
  boolean run() throws IOException {
    RequestMessage request = newRequest(requireNonNull(head));
    try {
      try {
        respond(request);
      } catch (Throwable error) {
        recover(request, error);
      }
      return keepAlive && (body == null || body.isWorthSkipping());
    } finally {
      if (input != null) {
        input.close();
      }
    }
  }

  private RequestMessage newRequest(RequestHead head) {
    Headers headers = head.headers;
    Body content = Body.NONE;
    if (head.hasBody) {
      input = body = new RequestBody(on, head);
      if (head.isGzip()) {
        input = new InflatedBody(body, on.settings.bodyLimit);
        headers = headers.without("Content-Encoding").without("Content-Length");
      }
      content = new Body.Received(input);
    }
    return new RequestMessage(head.method, head.target, headers, content, on);
  }

  private void respond(RequestMessage request) throws Exception {
    on.cancellable = true;
    on.cancelIfLeft();
    try (ResponseMessage response = (ResponseMessage) on.handler.handle(request)) {
      if (response == null) {
        throw new NullPointerException(
            "The handler returned null. Return a Response, such as Response.of(204).");
      }
      if (response.content instanceof Body.Upgrade) {
        upgrade(request, response);
      } else {
        send(response);
      }
    } finally {
      on.cancellable = false;
    }
  }

  private void upgrade(RequestMessage request, ResponseMessage response) throws Exception {
    ResponseMessage refusal =
        body != null || requireNonNull(head).isHttp10
            ? text(400, "A request for a WebSocket must be of HTTP/1.1, and have no body.")
            : Handshake.refusal(request, on.settings);
    if (refusal != null) {
      send(refusal.status() == 426 ? refusal.withHeader("Upgrade", "websocket") : refusal);
    } else {
      begun = true;
      on.cancellable = false; // A WebSocket tells its handler itself.
      Handshake.serve(request, response, on.wire, on.settings, on.stopping.shield());
    }
  }

  private void send(ResponseMessage response) throws Exception {
    MessageWriter opened;
    try {
      opened = new MessageWriter(on.wire, response.fields, bodyOf(response), modeOf(response));
    } catch (NoSuchFileException missing) {
      throw new HttpException(404, "Not Found");
    }
    try (MessageWriter writer = opened) {
      keepAlive =
          head != null
              && head.wantsKeepAlive()
              && !on.stopping.isDone()
              && !writer.endsWithConnection()
              && !response.fields.hasToken("Connection", "close");
      if (body != null) {
        keepAlive &= settleBody(body, response);
      }
      begun = true;
      writer.send(start(response));
    }
  }

  /** Returns whether the request's body leaves hope for another request on the connection. */
  private static boolean settleBody(RequestBody body, ResponseMessage response) throws IOException {
    boolean mayRead =
        response.status() < 300
            && !body.hasFailed()
            && (response.content instanceof Body.Streamed
                || response.content instanceof Body.Received);
    if (mayRead) {
      body.invite();
    }
    body.stopInviting();
    return mayRead || body.canBeSkipped();
  }

  private static Body bodyOf(ResponseMessage response) {
    return response.status() == 205 ? Body.NONE : response.content;
  }

  private Mode modeOf(ResponseMessage response) {
    if (response.status() == 204 || response.status() == 304) {
      return Mode.OMIT;
    }
    if (head != null && head.method.equals("HEAD")) {
      return Mode.DESCRIBE;
    }
    return head != null && head.isHttp10 ? Mode.SEND_UNCHUNKED : Mode.SEND;
  }

  private String start(ResponseMessage response) {
    String start =
        response.header("Date") == null
            ? ResponseStart.withDate(response.status(), on.engine)
            : ResponseStart.statusLine(response.status());
    if (response.status() == 426 && response.header("Upgrade") != null) {
      start += "Upgrade: " + response.header("Upgrade") + "\r\nConnection: Upgrade\r\n";
    }
    if (!keepAlive) {
      return start + "Connection: close\r\n";
    }
    return head != null && head.isHttp10 ? start + "Connection: keep-alive\r\n" : start;
  }

  private void recover(RequestMessage request, Throwable error) throws IOException {
    boolean cancelled = error instanceof CancelledError && Task.current().cancelling() > 0;
    HttpException refusal = refusalIn(error);
    if (!cancelled && refusal == null && find(error, on.wire.control::caused) == null) {
      on.engine.report(
          "Uncaught exception in the handler of " + Log.quote(request.toString()), error, null);
    }
    keepAlive = false;
    if (begun) {
      on.wire.control.closeCutShort();
    } else if (refusal != null) {
      refuse(refusal);
    } else if (!cancelled || !(on.isClosing() || on.hasLeftForGood())) {
      refuse(new HttpException(500, "Internal Server Error"));
    }
  }

  /** An exception that the handler has chosen as its answer, or that the request's body threw. */
  private @Nullable HttpException refusalIn(Throwable error) {
    if (error instanceof HttpException chosen && !begun) {
      return chosen;
    }
    return body != null && body.hasFailed()
        ? (HttpException) find(error, HttpException.class::isInstance)
        : null;
  }

  /** Looks through causes, and through a task group all of whose failures have a match. */
  private static @Nullable Throwable find(Throwable error, Predicate<Throwable> wanted) {
    Throwable next = error;
    for (int depth = 0; next != null && depth < MOST_CAUSES; depth++, next = next.getCause()) {
      if (next instanceof TaskGroupException group) {
        return group.failures().stream().allMatch(failure -> find(failure, wanted) != null)
            ? find(group.failures().get(0), wanted)
            : null;
      }
      if (wanted.test(next)) {
        return next;
      }
    }
    return null;
  }

  /** Answers with the exception's status and message. */
  void refuse(HttpException refusal) throws IOException {
    try {
      send(text(refusal.status(), String.valueOf(refusal.getMessage())));
    } catch (Exception e) {
      throw Sneaky.<IOException>rethrow(e); // No writer of the user's has run.
    }
  }

  private static ResponseMessage text(int status, String message) {
    return (ResponseMessage) Response.text(message).withStatus(status);
  }
}
