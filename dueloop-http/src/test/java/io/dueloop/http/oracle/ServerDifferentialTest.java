package io.dueloop.http.oracle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.http.Http;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.task.Async;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.URIUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Sends the same bytes, split at random, to our server and to Jetty's. A last request follows them,
 * whose answer shows that the connection went on. {@link OddRequest} lists the differences.
 */
class ServerDifferentialTest {
  private static final int SEEDS =
      Integer.getInteger("seeds", Boolean.getBoolean("slow") ? 500 : 20);
  private static final String LAST = "GET /last HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n";
  private static final Pattern FINAL_STATUS = Pattern.compile("HTTP/1\\.[01] ([2-5]\\d\\d) ");
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private static final Queue<Seen> seen = new ConcurrentLinkedQueue<>();
  private static final Queue<LoopFailure> reported = new ConcurrentLinkedQueue<>();
  private static final Server jetty = new Server();
  private static EventLoop loop;
  private static int ourPort;
  private static int jettysPort;

  /** A request whose body a handler has read to its end. */
  private record Seen(String method, String target, List<List<String>> fields, String body) {
    Seen(String method, String target, Function<String, List<String>> fields, byte[] body) {
      this(
          method,
          target,
          List.of(fields.apply("x-a"), fields.apply("X-B"), fields.apply("X-!#$%&'*+.^_`|~")),
          new String(body, ISO_8859_1));
    }
  }

  private record Outcome(List<Integer> statuses, List<Seen> seen) {
    Outcome afterTheFirst() {
      assertThat(statuses).startsWith(200);
      return new Outcome(statuses.subList(1, statuses.size()), seen.subList(1, seen.size()));
    }
  }

  @BeforeAll
  static void startBoth() throws Exception {
    loop = EventLoop.builder().exceptionHandler(reported::add).build().start();
    InetSocketAddress anyPort = new InetSocketAddress(LOOPBACK, 0);
    ourPort =
        Async.submit(loop, () -> Http.listen(anyPort, ServerDifferentialTest::record).port()).get();

    HttpConfiguration configuration = new HttpConfiguration();
    configuration.setRequestHeaderSize(32 << 10);
    configuration.setHeaderCacheCaseSensitive(true);
    ServerConnector connector =
        new ServerConnector(jetty, 1, 1, new HttpConnectionFactory(configuration));
    connector.setHost(LOOPBACK.getHostAddress());
    jetty.addConnector(connector);
    jetty.setHandler(new JettysHandler());
    jetty.start();
    jettysPort = connector.getLocalPort();
  }

  private static Response record(Request request) throws IOException {
    String target = request.path() + " " + request.uri().getRawQuery();
    seen.add(new Seen(request.method(), target, request::headers, request.bytes()));
    return Response.of(200);
  }

  private static final class JettysHandler extends Handler.Abstract {
    @Override
    public boolean handle(
        org.eclipse.jetty.server.Request request,
        org.eclipse.jetty.server.Response response,
        Callback done)
        throws IOException {
      var uri = request.getHttpURI();
      String target = URIUtil.decodePath(uri.getPath()) + " " + uri.getQuery();
      byte[] body = Content.Source.asInputStream(request).readAllBytes();
      seen.add(new Seen(request.getMethod(), target, request.getHeaders()::getValuesList, body));
      response.getHeaders().put("Content-Length", "0");
      done.succeeded();
      return true;
    }
  }

  @AfterEach
  void nothingWasReported() {
    assertThat(reported).isEmpty();
  }

  @AfterAll
  static void stopBoth() throws Exception {
    jetty.stop();
    loop.close();
  }

  @Test
  void wellFormedRequestsAreServedAsJettyServesThem() throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      String text = new RequestGenerator(random).pipeline(6);
      Outcome ours = send(ourPort, text, random);
      assertThat(ours)
          .as("seed %d: %s", seed, show(text))
          .isEqualTo(send(jettysPort, text, random));
      assertThat(ours.statuses).containsOnly(200).hasSameSizeAs(ours.seen);
      assertThat(ours.seen).last().extracting(Seen::target).isEqualTo("/last null");
    }
  }

  @Test
  void oddRequestsAreTreatedAsJettyTreatsThemOrAsListed() throws IOException {
    List<String> differences = new ArrayList<>();
    for (int seed = 0; seed <= SEEDS / 200 && differences.isEmpty(); seed++) {
      Random random = new Random(seed);
      for (OddRequest odd : OddRequest.ALL) {
        // Jetty gets it alone: behind another request, it sometimes closes with no status.
        String before = new RequestGenerator(random).request();
        Outcome ours = send(ourPort, before + odd.text(), random).afterTheFirst();
        Outcome jettys = send(jettysPort, odd.text(), random);
        boolean same = ours.equals(jettys);
        if (odd.ours() == null ? !same : same || !ours.statuses.equals(odd.ours())) {
          differences.add(
              "%nseed %d: %s (%s)%n  ours  %s%n  Jetty %s"
                  .formatted(seed, show(odd.text()), odd.reason(), show(ours), show(jettys)));
        }
      }
    }
    assertThat(String.join("", differences)).isEmpty();
  }

  /** Either may be the stricter, but two readings of one stream are how requests are smuggled. */
  @Test
  void aDamagedRequestThatBothServeHasTheSameBoundsForBoth() throws IOException {
    for (int seed = 0; seed < 2 * SEEDS; seed++) {
      Random random = new Random(seed);
      RequestGenerator generator = new RequestGenerator(random);
      String text = generator.damage(generator.request()) + generator.pipeline(1);
      Outcome ours = send(ourPort, text, random);
      List<String> bodies = ours.seen.stream().map(Seen::body).toList();
      List<String> jettys = bodiesBeforeARefusal(send(jettysPort, text, random));
      int both = Math.min(bodies.size(), jettys.size());
      String what = "seed " + seed + ": " + show(text);
      assertThat(bodies.subList(0, both)).as(what).isEqualTo(jettys.subList(0, both));
      assertThat(ours.statuses).as(what).isNotEmpty().doesNotContain(500);
      assertThat(ours.statuses.stream().filter(status -> status == 200))
          .as(what)
          .hasSameSizeAs(bodies);
    }
  }

  /** Jetty goes on after some refusals. */
  private static List<String> bodiesBeforeARefusal(Outcome outcome) {
    long served = outcome.statuses.stream().takeWhile(status -> status == 200).count();
    return outcome.seen.stream().limit(served).map(Seen::body).toList();
  }

  private static Outcome send(int port, String text, Random random) throws IOException {
    seen.clear();
    ByteArrayOutputStream answers = new ByteArrayOutputStream();
    try (Socket socket = new Socket(LOOPBACK, port)) {
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(20_000);
      try {
        writeInPieces(socket, (text + LAST).getBytes(ISO_8859_1), random);
        socket.shutdownOutput();
      } catch (SocketException closedEarly) {
        // The answers say why.
      }
      try {
        socket.getInputStream().transferTo(answers);
      } catch (SocketException reset) {
        // A server may close with our bytes unread. What it sent before that has been read.
      }
    }
    return new Outcome(
        FINAL_STATUS
            .matcher(answers.toString(ISO_8859_1))
            .results()
            .map(status -> Integer.valueOf(status.group(1)))
            .toList(),
        List.copyOf(seen));
  }

  private static void writeInPieces(Socket socket, byte[] bytes, Random random) throws IOException {
    int longest = Math.max(2, (2 * bytes.length) >> random.nextInt(6));
    for (int at = 0, count; at < bytes.length; at += count) {
      count = Math.min(1 + random.nextInt(longest), bytes.length - at);
      socket.getOutputStream().write(bytes, at, count);
      LockSupport.parkNanos(20_000); // So that most pieces are read alone. No result depends on it.
    }
  }

  private static String show(Object value) {
    String text = value.toString().replace("\r", "\\r").replace("\n", "\\n");
    text =
        Pattern.compile("[^ -~]")
            .matcher(text)
            .replaceAll(c -> "<" + (int) c.group().charAt(0) + ">");
    return text.length() > 400 ? text.substring(0, 400) + "..." : text;
  }
}
