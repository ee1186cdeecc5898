package io.dueloop.examples.jobs;

import io.dueloop.EventLoop;
import io.dueloop.examples.CommandLine;
import io.dueloop.examples.jobs.JobConfig.Job;
import io.dueloop.http.Http;
import io.dueloop.http.HttpOptions;
import io.dueloop.http.Request;
import io.dueloop.http.Response;
import io.dueloop.net.AsyncOutput;
import io.dueloop.net.Server;
import io.dueloop.process.Signals;
import io.dueloop.sync.AsyncQueue;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.task.Async;
import io.dueloop.task.CancelledError;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/**
 * A service that runs the commands of a {@link JobConfig} for HTTP clients. This file has its
 * requests and its life: SIGHUP reloads the file, and SIGTERM drains. {@link JobRun} runs one job.
 *
 * <p>{@code POST /jobs/NAME} answers 200 at once, and then sends the job's standard output and
 * error as they come. The last line is "[job-runner] succeeded", or "[job-runner] failed: " and the
 * reason. An unknown name gets 404, another method 405, and a request during shutdown 503. A slow
 * client slows its job down, and one that leaves cancels it.
 *
 * <p>Each log line of a request carries its {@code X-Request-Id}, which the runner makes unless the
 * request has one of 1 to 64 letters, digits, dots, hyphens or underscores. A reload of a bad file
 * changes nothing. SIGTERM and Ctrl-C give accepted jobs 30 s.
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
  private final Server server;
  private JobConfig config;
  private int running;

  /** Reads the file, and listens on the loop of the calling task. */
  JobRunner(int port, Path file) throws Exception {
    this.file = file;
    config = Async.toThread(() -> JobConfig.read(file));
    slots = new AsyncSemaphore(config.concurrency());
    server =
        Http.listen(
            new InetSocketAddress("127.0.0.1", port),
            HttpOptions.defaults().withCancelOnDisconnect(),
            this::answer);
  }

  public static void main(String[] args) {
    String usage = "job-runner PORT [CONFIG]"; // The script supplies the sample file.
    CommandLine.require(args.length == 2, usage);
    int port = CommandLine.port(args[0], usage);
    Path file = Path.of(args[1]).toAbsolutePath();
    CommandLine.run(loop(), () -> new JobRunner(port, file).serve());
  }

  static EventLoop.Builder loop() {
    return EventLoop.builder().propagate(JobRunner::withMdc).shutdownGrace(GRACE);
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
    return server.address();
  }

  /** The main task. SIGTERM and Ctrl-C cancel it. */
  private void serve() {
    // One reload at a time. The handler stays through the drain, so SIGHUP cannot cut that short.
    AsyncQueue<Boolean> hangUps = new AsyncQueue<>(1);
    Signals.on(EventLoop.current(), "HUP", () -> hangUps.offer(true));
    CommandLine.announce(server);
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
    server.stopAccepting();
    LOG.info("Draining for up to {} s; jobs left: {}", limit.toSeconds(), running);
    server.shutdown(limit);
    LOG.info("Stopped");
  }

  /** The MDC belongs to the request's task, so it lasts through the body, and no longer. */
  private Response answer(Request request) {
    String given = request.header(REQUEST_ID);
    String id =
        given != null && given.matches("[\\w.-]{1,64}") ? given : UUID.randomUUID().toString();
    MDC.put("request", id);
    LOG.info("{} {}", request.method(), request.path());
    return route(request).withHeader(REQUEST_ID, id);
  }

  private Response route(Request request) {
    String path = request.path();
    Job job =
        path.startsWith("/jobs/") ? config.jobs().get(path.substring("/jobs/".length())) : null;
    String help = "POST to /jobs/NAME, where NAME is one of " + config.jobs().keySet();
    if (server.stopping().isDone()) {
      return refuse(503, "The job runner is stopping");
    }
    if (job == null) {
      return refuse(404, help);
    }
    if (!request.method().equals("POST")) {
      return refuse(405, help).withHeader("Allow", "POST");
    }
    return Response.text("").withBody(client -> stream(job, client));
  }

  /** A client that leaves cancels this, and so does the end of a drain. */
  private void stream(Job job, AsyncOutput client) throws IOException {
    running++;
    try {
      new JobRun(job, slots, client).run();
    } catch (CancelledError | IOException stopped) {
      LOG.info("{}: cancelled", job.name());
      throw stopped;
    } finally {
      running--;
    }
  }

  private static Response refuse(int status, String why) {
    LOG.info("Refused: {}", status);
    return Response.text(why + "\n").withStatus(status);
  }
}
