package io.dueloop.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.testing.Threads;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InboxTest {
  private static final int CHUNK = InboxChunk.LINK;

  private final Semaphore alarms = new Semaphore(0);
  private final Inbox inbox = new Inbox(alarms::release);
  private final ReadyQueue ready = new ReadyQueue();

  private static void runAll(ReadyQueue ready) {
    for (; !ready.isEmpty(); ready.removeFirst()) {
      ready.first().run();
    }
  }

  @Test
  void burstsOfAnyLengthAreCountedAndComeOutInOrder() {
    Random random = new Random(1);
    List<Integer> ran = new ArrayList<>();
    int sent = 0;
    for (int burst = 0; burst < 300; burst++) {
      int length = random.nextInt(random.nextBoolean() ? 3 : 4 * CHUNK);
      for (int i = 0; i < length; i++) {
        int number = sent++;
        assertThat(inbox.offer(() -> ran.add(number))).isTrue();
      }
      assertThat(inbox.size()).isEqualTo(length);
      assertThat(inbox.isEmpty()).isEqualTo(length == 0);
      inbox.drainTo(ready);
      assertThat(inbox.size()).isZero();
      runAll(ready);
    }
    assertThat(ran).isEqualTo(IntStream.range(0, sent).boxed().toList());
  }

  @Test
  void atEveryPlaceInAChunkOnlyASleepingLoopIsWokenAndOnlyOnce() {
    for (int place = 0; place < 5 * CHUNK; place++) {
      assertThat(inbox.announceSleep()).isTrue();
      inbox.endSleep();
      inbox.wake();
      assertThat(alarms.drainPermits()).isZero();

      assertThat(inbox.announceSleep()).isTrue();
      assertThat(inbox.isEmpty()).isTrue();
      inbox.wake();
      inbox.wake();
      assertThat(alarms.drainPermits()).isOne();
      inbox.endSleep();

      assertThat(inbox.announceSleep()).isTrue();
      inbox.offer(() -> {});
      inbox.offer(() -> {});
      inbox.wake();
      assertThat(alarms.drainPermits()).isOne();
      inbox.endSleep();
      assertThat(inbox.announceSleep()).isFalse();
      inbox.drainTo(ready);
      assertThat(ready.size()).isEqualTo(2 * (place + 1));
    }
  }

  @Test
  void atEveryPlaceInAChunkSealingTakesAllAndRefusesMore() {
    for (int count = 0; count < 3 * CHUNK; count++) {
      Inbox sealed = new Inbox(alarms::release);
      ReadyQueue taken = new ReadyQueue();
      for (int i = 0; i < count; i++) {
        sealed.offer(() -> {});
      }
      sealed.seal(taken);
      assertThat(sealed.offer(() -> {})).isFalse();
      sealed.drainTo(taken);
      assertThat(sealed.size()).isZero();
      assertThat(taken.size()).isEqualTo(count);
    }
  }

  @Test
  void aCallbackThatHasRunIsNotKept() {
    Runnable callback = new AtomicInteger()::incrementAndGet;
    WeakReference<Runnable> weak = new WeakReference<>(callback);
    inbox.offer(callback);
    callback = null;
    inbox.drainTo(ready);
    runAll(ready);
    Threads.assertCollected(weak);
  }

  @Test
  void whatRacingThreadsHadAcceptedBeforeTheSealRunsOnceInEachOnesOrder() {
    int[] ran = new int[4];
    List<CompletableFuture<Integer>> accepted = new ArrayList<>();
    for (int i = 0; i < ran.length; i++) {
      int sender = i;
      accepted.add(
          CompletableFuture.supplyAsync(() -> send(sender, ran), body -> new Thread(body).start()));
    }
    try {
      while (IntStream.of(ran).sum() < 200_000) {
        if (inbox.announceSleep()) {
          alarms.acquireUninterruptibly();
          inbox.endSleep();
        }
        inbox.drainTo(ready);
        runAll(ready);
      }
    } finally {
      inbox.seal(ready);
    }
    runAll(ready);
    assertThat(ran).containsExactly(accepted.stream().mapToInt(CompletableFuture::join).toArray());
  }

  /** A callback counts only if it comes in its turn. Returns how many were accepted. */
  private int send(int sender, int[] ran) {
    for (int sent = 0; ; sent++) {
      int turn = sent;
      if (sent == 100_000 || !inbox.offer(() -> ran[sender] += ran[sender] == turn ? 1 : -1)) {
        return sent;
      }
    }
  }
}
