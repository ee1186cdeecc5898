package io.dueloop.stress;

import static java.time.Duration.ofNanos;

import io.dueloop.EventLoop;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Tls;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLContext;

/** One visit to the TLS echo server by a task, which a time-out or another thread may cut short. */
record ImpatientClient(EventLoop loop, SocketAddress server, SSLContext tls, Tally tally)
    implements Action<Exception> {
  @Override
  public void run() throws InterruptedException, ExecutionException {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    Duration limit = ofNanos(1L << random.nextInt(12, 30));
    CompletableFuture<String> outcome =
        Async.submit(loop, () -> Async.timeoutOrElse(limit, this::visit, () -> "timed out"));
    if (random.nextBoolean()) {
      LockSupport.parkNanos(1L << random.nextInt(12, 26));
      outcome.cancel(true);
    }
    tally.count(
        "visits by a task that " + (outcome.isCancelled() ? "was cancelled" : outcome.get()), 1);
  }

  private String visit() throws IOException {
    byte[] sent = Misdeed.noise(1_000_000);
    sent[0] = 0;
    try (Connection connection =
        Net.connect(server, NetOptions.defaults().withTls(Tls.client(tls)))) {
      TaskGroup.run(
          group -> {
            group.spawn(() -> connection.write(sent));
            tally.check(
                Arrays.equals(connection.readExactly(sent.length), sent), "an echoed byte differs");
          });
    }
    tally.count("echoed bytes matched", sent.length);
    return "finished";
  }
}
