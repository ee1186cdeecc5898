package io.dueloop.stress;

import static io.dueloop.stress.RawHttp.cut;
import static io.dueloop.stress.RawHttp.head;
import static io.dueloop.stress.RawHttp.text;

import io.dueloop.task.Action;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** One visit to a patient HTTP server: a pipeline of good requests, and then a bad ending. */
record HttpVisitor(RawHttp.Target server, Tally tally) implements Action<Exception> {
  private static final String CHUNKED = "Transfer-Encoding: chunked";

  private enum Ending {
    CUT_HEAD,
    CUT_BODY,
    RESET_IN_REQUEST,
    RESET_IN_RESPONSE,
    LEFT_IN_RESPONSE,
    BAD_CHUNK,
    TWO_LENGTHS,
    LONG_LINE,
    LARGE_HEAD,
    LARGE_BODY,
    BROKEN_STREAM,
    BROKEN_STREAM_WITHOUT_CHUNKS
  }

  @Override
  public void run() throws IOException, InterruptedException {
    Ending ending = Misdeed.oneOf(Ending.values());
    try (RawHttp http = new RawHttp(server)) {
      pipeline(http);
      end(http, ending);
    }
    tally.count("visits by HTTP, " + ending, 1);
  }

  /** Only the first request may be large, since no answer is read until all have been sent. */
  private void pipeline(RawHttp http) throws IOException, InterruptedException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    List<Content> contents = new ArrayList<>();
    StringBuilder requests = new StringBuilder();
    for (int left = random.nextInt(12); left > 0; left--) {
      String route = Misdeed.oneOf("whole", "streamed", "upload", "unread");
      boolean posts = route.equals("upload") || route.equals("unread");
      boolean mayBeLarge = route.equals("upload") && contents.isEmpty();
      Content content = Content.any(mayBeLarge ? Site.SIZE_LIMIT : posts ? 1000 : 1_000_000);
      contents.add(content);
      requests.append(posts ? post(route, content) : head("GET", content.path(route)));
    }
    http.send(requests.toString());
    for (Content content : contents) {
      if (random.nextInt(20) == 0) {
        Thread.sleep(random.nextInt(500));
      }
      RawHttp.Head head = http.readHead();
      tally.check(
          head.status() == 200 && Long.toString(content.seed()).equals(head.headers().get("seed")),
          "the answer to " + content + " is " + head);
      tally.check(Arrays.equals(http.readBody(head), content.bytes()), "a response's body differs");
      tally.count("bytes of responses matched", content.size());
    }
  }

  private static String post(String route, Content content) {
    String body = text(content.bytes());
    if (ThreadLocalRandom.current().nextBoolean()) {
      return head("POST", content.path(route), "Content-Length: " + body.length()) + body;
    }
    String first = cut(body);
    return head("POST", content.path(route), CHUNKED)
        + chunk(first)
        + chunk(body.substring(first.length()))
        + chunk("");
  }

  private static String chunk(String data) {
    return Integer.toHexString(data.length()) + "\r\n" + data + "\r\n";
  }

  private void end(RawHttp http, Ending ending) throws IOException, InterruptedException {
    Content content = Content.any(Site.SIZE_LIMIT);
    String upload = content.path("upload");
    String filler = "x".repeat(Site.HEADER_LIMIT);
    switch (ending) {
      case CUT_HEAD -> sendLast(http, cut(head("GET", content.path("whole"))));
      case CUT_BODY -> {
        String request = post("upload", content);
        int body = request.indexOf("\r\n\r\n") + 4;
        sendLast(http, request.substring(0, body) + cut(request.substring(body)));
      }
      case RESET_IN_REQUEST -> {
        http.send(cut(post(Misdeed.oneOf("upload", "echo"), Content.any(20_000))));
        http.resetOnClose();
      }
      case RESET_IN_RESPONSE, LEFT_IN_RESPONSE -> {
        http.send(head("GET", "/endless"));
        http.read(content.size());
        if (ending == Ending.RESET_IN_RESPONSE) {
          http.resetOnClose();
        }
      }
      case BAD_CHUNK -> {
        String bad = Misdeed.oneOf("zz\r\n", "-1\r\n", "fffffffffffffffff\r\n", "1\r\nlong\r\n");
        sendRefused(http, 400, head("POST", upload, CHUNKED) + chunk("good") + bad + chunk(""));
      }
      case TWO_LENGTHS -> {
        String second = Misdeed.oneOf(CHUNKED, "Content-Length: 0");
        sendRefused(http, 400, head("POST", upload, "Content-Length: 5", second) + chunk(""));
      }
      case LONG_LINE -> sendRefused(http, 414, head("GET", "/" + filler));
      case LARGE_HEAD -> sendRefused(http, 431, head("GET", "/endless", "Filler: " + filler));
      // A body that ends just past the limit may be read whole, and so keep its connection.
      case LARGE_BODY ->
          sendRefused(http, 413, post("upload", new Content(0, 2 * Site.SIZE_LIMIT)));
      case BROKEN_STREAM -> sendBroken(http, head("GET", content.path("broken")));
      case BROKEN_STREAM_WITHOUT_CHUNKS ->
          sendBroken(http, "GET " + content.path("broken") + " HTTP/1.0\r\n\r\n");
    }
  }

  private void sendLast(RawHttp http, String part) throws IOException, InterruptedException {
    http.send(part);
    http.endOutput();
    expectRefusal(http, 400);
  }

  /** A good request follows the bad one, and must not be served. */
  private void sendRefused(RawHttp http, int status, String request)
      throws IOException, InterruptedException {
    if (http.offer(request + head("GET", Content.any(10).path("whole")))) {
      expectRefusal(http, status);
    } else {
      tally.count("bad requests that were cut off as they were sent", 1);
    }
  }

  private void expectRefusal(RawHttp http, int status) throws IOException {
    RawHttp.Head head = http.readHead();
    if (head.status() != status) {
      throw new AssertionError("In place of " + status + " came " + head);
    }
    http.readBody(head);
    tally.check(http.drain().isEmpty(), "something was served after a " + status);
  }

  private void sendBroken(RawHttp http, String request) throws IOException, InterruptedException {
    http.send(request);
    try {
      http.readBody(http.readHead());
    } catch (IOException seenToBeCut) {
      return;
    }
    throw new AssertionError("A body that was cut looks whole: " + request);
  }
}
