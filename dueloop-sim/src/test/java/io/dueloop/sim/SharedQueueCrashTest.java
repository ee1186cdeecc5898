package io.dueloop.sim;

import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopGroup;
import io.dueloop.TaskThreads;
import io.dueloop.sync.SharedQueue;
import io.dueloop.task.Async;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** A queue of the scenario's own, which outlives the boots that wait on it. */
@ParameterizedClass(name = "{0}")
@MethodSource("kinds")
class SharedQueueCrashTest extends SimFixture {
  SharedQueueCrashTest(TaskThreads threads) {
    super(threads);
  }

  @Test
  void theNextBootGetsWhatACrashedTaskWaitedFor() {
    explore(
        5,
        sim -> {
          SharedQueue<String> jobs = new SharedQueue<>(1);
          SharedQueue<String> done = new SharedQueue<>(1);
          SimHost worker = sim.host("worker", host -> done.put(jobs.take() + host.boots()));
          sim.inject(fault(KILL, worker, 1, 1));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 3);
                jobs.put("boot ");
                assertThat(done.take()).isEqualTo("boot 2");
              });
        });
  }

  @Test
  void aTaskThatCrashesAfterItWasWokenPassesItsTurnOn() {
    explore(
        5,
        sim -> {
          SharedQueue<String> jobs = new SharedQueue<>(1);
          SimHost worker = sim.host("worker", host -> jobs.take());
          sim.inject(fault(PAUSE, worker, 1, 10));
          sim.inject(fault(KILL, worker, 3, 10));
          sim.client(
              "app",
              host -> {
                sleepUntil(sim, 2);
                EventLoop.current().callLater(ofMillis(100), () -> jobs.offer("job"));
                assertThat(jobs.take()).isEqualTo("job");
                assertNear(sim, 3);
              });
        });
  }

  @Test
  void underCrashesEveryItemIsTakenOnceAndInOrder() {
    explore(
        30,
        sim -> {
          SharedQueue<Integer> jobs = new SharedQueue<>(2);
          List<Integer> taken = new ArrayList<>();
          Runnable work =
              () -> {
                while (true) {
                  taken.add(jobs.take());
                }
              };
          for (String name : List.of("a", "b")) {
            sim.host(
                name,
                host -> {
                  try (LoopGroup group = LoopGroup.start()) {
                    Async.await(Async.submit(group.next(), work::run));
                  }
                });
          }
          sim.chaos(ofSeconds(3), KILL, PAUSE);
          sim.client(
              "app",
              host -> {
                for (int job = 0; job < 40; job++) {
                  jobs.put(job);
                  Async.sleep(ofMillis(100));
                }
                sim.awaitCalm();
                Async.sleep(ofSeconds(1));
                assertThat(taken).isEqualTo(IntStream.range(0, 40).boxed().toList());
              });
        });
  }
}
