package io.dueloop.examples.jobs;

import io.dueloop.EventLoop;
import io.dueloop.examples.CommandLine;
import io.dueloop.examples.Http;
import io.dueloop.examples.jobs.JobConfig.Job;
import io.dueloop.netty.Netty;
import io.dueloop.process.Signals;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Task;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * A service that runs the commands of a {@link JobConfig} for HTTP clients. This file has its
 * requests and its life: SIGHUP reloads the file, and SIGTERM drains. {@link JobRun} runs one job.
 */
final class JobRunner {
  private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
  private static final String REQUEST_ID = "X-Request-Id";

  /** How long jobs may go on after SIGTERM. */
  private static final Duration DRAIN = Duration.ofSeconds(30);

  /** The drain, and then time to end the processes that outlasted it. */
  private static final Duration GRACE = DRAIN.plusSeconds(10);

  private final Path file;
  private final AsyncSemaphore slots;
  private final Set<Task<?>> running = new HashSet<>();
  private final Channel server;
  private JobConfig config;

  /** Reads the file, and listens on the loop of the calling task. */
  JobRunner(int port, Path file) throws Exception {
    this.file = file;
    config = Async.toThread(() -> JobConfig.read(file));
    slots = new AsyncSemaphore(config.concurrency());
    server = Http.listen(port, this::answer);
  }

  public static void main(String[] args) {
    String usage = "job-runner PORT [CONFIG]"; // The script supplies the sample file.
    CommandLine.require(args.length == 2, usage);
    int port = CommandLine.port(args[0], usage);
    Path file = Path.of(args[1]).toAbsolutePath();
    CommandLine.run(loop(), () -> new JobRunner(port, file).serve());
  }

  static EventLoop.Builder loop() {
    return EventLoop.builder()
        .poller(Netty.nio())
        .propagate(JobRunner::withMdc)
        .shutdownGrace(GRACE);
  }

  /** Gives work the MDC of the code that started it, on whichever thread it runs. */
  private static Runnable withMdc(Runnable work) {
    Map<String, String> captured = MDC.getCopyOfContextMap();
    return () -> {
      Map<String, String> before = MDC.getCopyOfContextMap();
      MDC.setContextMap(captured);
      try {
        work.run();
      } finally {
        MDC.setContextMap(before);
      }
    };
  }

  SocketAddress address() {
    return server.localAddress();
  }

  /** The main task. SIGTERM and Ctrl-C cancel it. */
  private void serve() {
    // One reload at a time. The handler stays through the drain, so SIGHUP cannot cut that short.
    AsyncQueue<Boolean> hangUps = new AsyncQueue<>(1);
    Signals.on(EventLoop.current(), "HUP", () -> hangUps.offer(true));
    Http.announce(server);
    System.out.println("Using " + file);
    try {
      while (true) {
        hangUps.take();
        reload();
      }
    } finally {
      drain(DRAIN);
    }
  }

  /** Jobs that were already accepted keep their settings. */
  void reload() {
    JobConfig next;
    try {
      next = Async.toThread(() -> JobConfig.read(file));
    } catch (IOException e) {
      LOG.warn("Keeping the old configuration: {}", e.getMessage());
      return;
    }
    for (int n = config.concurrency(); n < next.concurrency(); n++) {
      slots.release();
    }
    for (int n = config.concurrency(); n > next.concurrency(); n--) {
      Async.spawn("retire a slot", slots::acquire); // Waits its turn, and never gives it back.
    }
    config = next;
    LOG.info(
        "Reloaded {}: jobs {}, concurrency {}", file, next.jobs().keySet(), next.concurrency());
  }

  /** Takes no more jobs, waits for those that it has, and cancels any that outlast the limit. */
  void drain(Duration limit) {
    server.close();
    LOG.info("Draining for up to {} s; jobs left: {}", limit.toSeconds(), running.size());
    Async.timeoutOrElse(limit, this::awaitJobs, () -> List.copyOf(running).forEach(Task::cancel));
    awaitJobs();
    LOG.info("Stopped");
  }

  private void awaitJobs() {
    if (!running.isEmpty()) {
      Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.copyOf(running));
    }
  }

  private void answer(HttpRequest request, Channel client) throws Exception {
    String given = request.headers().get(REQUEST_ID, "");
    String id = given.matches("[\\w.-]{1,64}") ? given : UUID.randomUUID().toString();
    try (MDC.MDCCloseable scope = MDC.putCloseable("request", id)) {
      String path = Http.path(request);
      LOG.info("{} {}", request.method(), path);
      Job job =
          path.startsWith("/jobs/") ? config.jobs().get(path.substring("/jobs/".length())) : null;
      String help = "POST to /jobs/NAME, where NAME is one of " + config.jobs().keySet();
      if (!server.isOpen()) {
        refuse(client, id, HttpResponseStatus.SERVICE_UNAVAILABLE, "The job runner is stopping");
      } else if (job == null) {
        refuse(client, id, HttpResponseStatus.NOT_FOUND, help);
      } else if (!request.method().equals(HttpMethod.POST)) {
        refuse(client, id, HttpResponseStatus.METHOD_NOT_ALLOWED, help);
      } else {
        String name = "job " + job.name() + " for " + id;
        follow(job, Async.spawn(name, () -> stream(job, request, client, id))); // It gets our MDC.
        Http.send(client, LastHttpContent.EMPTY_LAST_CONTENT);
      }
    }
  }

  /**
   * If the client leaves, the await passes the cancellation on, and lasts until the job has ended.
   */
  private void follow(Job job, Task<?> task) throws Exception {
    running.add(task);
    try {
      task.await();
    } catch (CancelledError | IOException stopped) {
      LOG.info("{}: cancelled", job.name());
      throw stopped;
    } finally {
      running.remove(task);
    }
  }

  private void stream(Job job, HttpRequest request, Channel client, String id) throws IOException {
    HttpResponse head = new DefaultHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK);
    head.headers()
        .set(REQUEST_ID, id)
        .set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8");
    HttpUtil.setTransferEncodingChunked(
        head, !request.protocolVersion().equals(HttpVersion.HTTP_1_0));
    Http.send(client, head);
    new JobRun(job, slots, client).run();
  }

  private static void refuse(Channel client, String id, HttpResponseStatus status, String why)
      throws IOException {
    LOG.info("Refused: {}", status);
    HttpResponse response = Http.text(status, why);
    response.headers().set(REQUEST_ID, id).set(HttpHeaderNames.ALLOW, HttpMethod.POST);
    Http.send(client, response);
  }
}
