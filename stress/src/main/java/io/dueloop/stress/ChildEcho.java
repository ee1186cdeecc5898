package io.dueloop.stress;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.process.Subprocess;
import io.dueloop.task.Action;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** One child process that copies its input to its output, under a task. */
record ChildEcho(Tally tally) implements Action<IOException> {
  @Override
  public void run() throws IOException {
    byte[] sent = Misdeed.noise(1_000_000);
    if (ThreadLocalRandom.current().nextBoolean()) {
      capture(sent);
    } else {
      talk(sent);
    }
  }

  /** The shell makes {@code cat} a grandchild. */
  private void capture(byte[] sent) throws IOException {
    Subprocess.Result result =
        Subprocess.run(new ProcessBuilder("sh", "-c", "cat; printf done >&2; exit 3"), sent);
    tally.check(result.status() == 3, "a child's status is " + result.status());
    tally.check(Arrays.equals(result.stdout(), sent), "a child's stdout differs");
    tally.check(new String(result.stderr(), UTF_8).equals("done"), "a child's stderr differs");
    tally.count("bytes from children matched", sent.length);
  }

  private void talk(byte[] sent) throws IOException {
    Subprocess child = Subprocess.start(new ProcessBuilder("cat"));
    try (child) {
      TaskGroup.run(
          group -> {
            group.spawn(
                () -> {
                  child.stdin().write(sent);
                  child.stdin().shutdownOutput();
                });
            Expected.read(child.stdout(), sent, "bytes from children", tally);
          });
      tally.check(child.waitFor() == 0, "a child failed");
    } finally {
      tally.check(!child.handle().isAlive(), "a closed child is alive, or was not reaped");
    }
  }
}
