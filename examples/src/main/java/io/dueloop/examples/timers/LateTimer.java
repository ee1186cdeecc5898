package io.dueloop.examples.timers;

import io.dueloop.EventLoop;
import io.dueloop.trace.Timeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;

/** A callback blocks the loop for 3 seconds, so a timer that is due after 2 has to wait. */
final class LateTimer {
  private LateTimer() {}

  /** The mistake: a blocking call on the loop. */
  private record BlockingRequest(SilentServer server) implements Runnable {
    @Override
    public void run() {
      server.request();
    }
  }

  public static void main(String[] args) throws IOException {
    try (SilentServer server = new SilentServer();
        EventLoop loop = EventLoop.builder().debug(true).build();
        Timeline timeline = Timeline.record(loop)) {
      loop.callSoon(new BlockingRequest(server));
      greetInTwoSeconds(loop, loop::stop);
      loop.runForever();

      Path page = args.length > 0 ? Path.of(args[0]) : Files.createTempFile("late-timer-", ".html");
      timeline.writeHtml(page);
      System.out.println("The timeline is in " + page.toAbsolutePath());
    }
  }

  static void greetInTwoSeconds(EventLoop loop, Runnable afterwards) {
    Duration delay = Duration.ofSeconds(2);
    long due = loop.time() + delay.toNanos();
    loop.callLater(
        delay,
        () -> {
          long ran = loop.time();
          System.out.println("Hello World");
          System.out.printf(
              Locale.ROOT,
              "The timer was due at %.3f s and ran at %.3f s: %.3f s late%n",
              due / 1e9,
              ran / 1e9,
              (ran - due) / 1e9);
          afterwards.run();
        });
  }
}
