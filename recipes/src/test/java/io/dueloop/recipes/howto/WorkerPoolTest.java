package io.dueloop.recipes.howto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.junit.LoopTest;
import io.dueloop.task.Async;
import io.dueloop.task.TaskGroupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@LoopTest
class WorkerPoolTest {
  private final Calls calls = new Calls();

  @Test
  void everyJobIsDoneOnceAndTwoAtATime() {
    WorkerPool.forEach(List.of("1", "2", "3", "4", "5"), 2, calls.answering("a", 10)::get);
    assertThat(calls.log)
        .containsExactly("0 a gets 1", "0 a gets 2", "10 a gets 3", "10 a gets 4", "20 a gets 5");
    assertThat(Calls.now()).isEqualTo(30);
  }

  @Test
  void anEndlessSourceIsReadOnlyAsFastAsItsJobsAreDoneUntilATimeOut() {
    AtomicInteger read = new AtomicInteger();
    Iterator<String> endless = Stream.generate(() -> "job " + read.incrementAndGet()).iterator();
    assertThatThrownBy(
            () ->
                Async.timeout(
                    Duration.ofMillis(5),
                    () -> WorkerPool.forEach(() -> endless, 2, calls.answering("a", 10)::get)))
        .isInstanceOf(TimeoutException.class);
    assertThat(read).as("two in progress, two queued and one being put").hasValue(5);
    assertThat(calls.log).endsWith("5 a is cancelled", "5 a is cancelled");
  }

  @Test
  void aJobThatThrowsCancelsTheOthers() {
    List<Mirror> jobs = new ArrayList<>(List.of(calls.failing("a", 10)));
    jobs.addAll(Collections.nCopies(9, calls.answering("b", 20)));
    assertThatThrownBy(() -> WorkerPool.forEach(jobs, 2, job -> job.get("/")))
        .isInstanceOf(TaskGroupException.class);
    assertThat(calls.log).containsExactly("0 a gets /", "0 b gets /", "10 b is cancelled");
  }
}
