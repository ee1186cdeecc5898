package io.dueloop.stress;

import static java.time.Duration.ofSeconds;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.examples.cache.CacheServer;
import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs the cache server, two echo servers and four HTTP servers on one loop, under clients that
 * misbehave and threads that hand work over, beside tasks that run children, selects and {@code
 * sendFile}. Between rounds all of those rest, and the process is weighed.
 */
final class Soak {
  private static final int ROUNDS = 5;

  /** Loads classes and fills pools, which would look like a leak after a short first round. */
  private static final long WARM_UP_NANOS = ofSeconds(3).toNanos();

  private static final int CLIENTS_OF_EACH_KIND = 12;
  private static final InetSocketAddress ANY_PORT = new InetSocketAddress("127.0.0.1", 0);

  private final Tally tally = new Tally();
  private final List<Action<Exception>> actors = new ArrayList<>();
  private final EventLoop loop;

  private Soak(EventLoop.Builder builder) throws Exception {
    loop =
        builder
            .exceptionHandler(failure -> report(failure.message(), failure.error()))
            .build()
            .start();
    SSLContext tls = new SelfSigned().newContext();
    NetOptions secure = NetOptions.defaults().withTls(Tls.server(tls));
    Server cache = Async.submit(loop, () -> new CacheServer(ANY_PORT).server).get();
    Server echo = Async.submit(loop, () -> Net.listen(ANY_PORT, secure, EchoClient::serve)).get();
    Server plainEcho = Async.submit(loop, () -> Net.listen(ANY_PORT, EchoClient::serve)).get();
    Promise<Boolean> never = Async.submit(loop, () -> new Promise<Boolean>(loop)).get();
    NetOptions secureClient = NetOptions.defaults().withTls(Tls.client(tls));
    for (int i = 0; i < CLIENTS_OF_EACH_KIND; i++) {
      actors.add(new CacheClient(cache.address(), "key" + i, tally));
      actors.add(new EchoClient(echo.address(), tls, tally));
    }
    for (int i = 0; i < 3; i++) {
      actors.add(new HandOffs(loop, tally));
      addTask("visits to the echo by a task", new TaskClient(echo.address(), secureClient, tally));
      addTask("children", new ChildEcho(tally));
      addTask("batches of selects", () -> new Selects(never, tally).run());
    }
    addTask("files sent", new FileSender(plainEcho.address(), NetOptions.defaults(), tally));
    addTask("files sent over TLS", new FileSender(echo.address(), secureClient, tally));
    addHttp(NetOptions.defaults(), NetOptions.defaults(), null);
    addHttp(secure, secureClient, tls);
  }

  private void report(String message, Throwable error) {
    if (error instanceof Site.PlannedFailure) {
      tally.count("planned failures of handlers reported", 1);
    } else {
      tally.fail(message, error);
    }
  }

  private void addHttp(NetOptions server, NetOptions client, @Nullable SSLContext tls)
      throws Exception {
    RawHttp.Target patient = new RawHttp.Target(listen(Site.patient(server)), tls);
    RawHttp.Target hasty = new RawHttp.Target(listen(Site.hasty(server)), tls);
    PooledClient pooled = new PooledClient(patient.address(), client, tally);
    for (int i = 0; i < 2; i++) {
      actors.add(new HttpVisitor(patient, tally));
      actors.add(new WebSocketVisitor(patient, tally));
      actors.add(new SilentVisitor(hasty, tally));
      addTask("batches of requests through a pool", pooled::sendRequests);
    }
    addTask("visits to a WebSocket by a task", pooled::sendMessages);
  }

  private SocketAddress listen(HttpOptions options) throws Exception {
    return Async.submit(loop, () -> Http.listen(ANY_PORT, options, new Site(tally).routes()))
        .get()
        .address();
  }

  private void addTask(String what, Action<?> work) {
    actors.add(new Impatience(loop, what, work, tally));
  }

  public static void main(String[] arguments) throws Exception {
    String kind = System.getenv().getOrDefault("TASK_THREADS", "");
    if (arguments.length != 1
        || !arguments[0].matches("[0-9]{1,5}(\\.[0-9]+)?")
        || !kind.matches("(?i)|carried|virtual|platform")) {
      System.err.println("Usage: [TASK_THREADS=carried|virtual|platform] bin/soak MINUTES");
      System.exit(2);
    }
    EventLoop.Builder builder = EventLoop.builder();
    if (!kind.isEmpty()) {
      builder.taskThreads(TaskThreads.valueOf(kind.toUpperCase(Locale.ROOT)));
    }
    System.exit(new Soak(builder).run((long) (Double.parseDouble(arguments[0]) * 60e9)) ? 0 : 1);
  }

  private boolean run(long nanos) throws Exception {
    System.out.println("Tasks run on " + loop.taskThreads() + " threads.");
    round(WARM_UP_NANOS);
    List<Footprint> footprints = new ArrayList<>();
    do {
      round(nanos / ROUNDS);
      Footprint footprint = Footprint.atRest(loop);
      footprints.add(footprint);
      System.out.println("Round " + footprints.size() + " of " + ROUNDS + ": " + footprint);
    } while (footprints.size() < ROUNDS && tally.isClean());
    tally.check(
        footprints.get(footprints.size() - 1).isFlatSince(footprints.get(0)),
        "the process has grown");
    tally.check(loop.close(ofSeconds(5)), "tasks outlived the loop");
    System.out.println(tally);
    return tally.isClean();
  }

  private void round(long nanos) throws InterruptedException {
    long end = System.nanoTime() + nanos;
    List<Thread> threads = actors.stream().map(actor -> new Thread(() -> act(actor, end))).toList();
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  /** The pause keeps the rate of connections and children within what the kernel has room for. */
  private void act(Action<Exception> actor, long end) {
    try {
      while (System.nanoTime() - end < 0 && tally.isClean()) {
        actor.run();
        Thread.sleep(ThreadLocalRandom.current().nextInt(400));
      }
    } catch (Throwable error) {
      tally.fail(actor.getClass().getSimpleName() + " failed", error);
    }
  }
}
