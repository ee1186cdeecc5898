package io.dueloop.examples.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.examples.jobs.JobConfig.Job;
import io.dueloop.net.AsyncOutput;
import io.dueloop.process.Subprocess;
import io.dueloop.sync.AsyncSemaphore;
import io.dueloop.task.Async;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a job for one client: its attempts, their output, and a last line with the result. */
final class JobRun {
  private static final Logger LOG = LoggerFactory.getLogger(JobRun.class);
  private static final String SUCCEEDED = "succeeded";
  private static final int BLOCK = 16 << 10;

  private final Job job;
  private final AsyncSemaphore slots;
  private final AsyncOutput client;
  private boolean inMidLine;

  JobRun(Job job, AsyncSemaphore slots, AsyncOutput client) {
    this.job = job;
    this.slots = slots;
    this.client = client;
  }

  /** Suspends until the job has a result. However this ends, the child process has ended first. */
  void run() throws IOException {
    Duration backoff = job.backoff();
    for (int number = 1; ; number++) {
      String result = attempt(number);
      if (result.equals(SUCCEEDED) || number == job.attempts()) {
        tell(result);
        return;
      }
      tell(result + "; trying again in " + backoff.toMillis() + " ms");
      Async.sleep(backoff);
      backoff = backoff.multipliedBy(2);
    }
  }

  /** The time limit starts once there is a slot, and the back-off holds none. */
  private String attempt(int number) throws IOException {
    if (slots.isLocked()) {
      tell("waiting for a free slot");
    }
    slots.acquire();
    try {
      LOG.info("{}: attempt {} of {}", job.name(), number, job.attempts());
      return Async.timeout(job.timeout(), () -> execute());
    } catch (TimeoutException e) {
      return "failed: timed out after " + job.timeout().toMillis() + " ms";
    } finally {
      slots.release();
    }
  }

  private String execute() throws IOException {
    Subprocess child;
    try {
      child = Subprocess.start(new ProcessBuilder(job.command()).redirectErrorStream(true));
    } catch (IOException e) {
      return "failed: " + e.getMessage();
    }
    try (child) {
      child.stdin().close();
      // The next block is read once the last was sent, so a slow client slows the child down.
      for (ByteBuffer block = ByteBuffer.allocate(BLOCK);
          child.stdout().read(block) >= 0;
          block.clear()) {
        send(Arrays.copyOf(block.array(), block.position()));
      }
      int status = child.waitFor();
      return status == 0 ? SUCCEEDED : "failed: exit status " + status;
    }
  }

  /** Logs the news, and gives it to the client on a line of its own. */
  private void tell(String news) throws IOException {
    LOG.info("{}: {}", job.name(), news);
    send(((inMidLine ? "\n" : "") + "[job-runner] " + news + "\n").getBytes(UTF_8));
  }

  private void send(byte[] bytes) throws IOException {
    inMidLine = bytes[bytes.length - 1] != '\n';
    client.write(bytes);
  }
}
