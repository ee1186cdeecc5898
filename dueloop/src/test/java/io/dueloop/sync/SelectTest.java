package io.dueloop.sync;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dueloop.EventLoop;
import io.dueloop.TaskThreads;
import io.dueloop.VirtualClock;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.testing.ChildJvm;
import io.dueloop.testing.LoopFixture;
import io.dueloop.testing.OnEachKind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@OnEachKind
class SelectTest extends LoopFixture {
  private final AsyncQueue<String> left = new AsyncQueue<>(1);
  private final AsyncQueue<String> right = new AsyncQueue<>(1);

  SelectTest(TaskThreads threads) {
    super(threads);
  }

  private Select<String> either() {
    return new Select<String>().onTake(left, item -> item).onTake(right, item -> item);
  }

  /** Starts a task, and runs it until it waits. */
  private <T> Task<T> waiting(Body<T, ?> body) {
    Task<T> task = Async.spawn(loop, body);
    loop.runOnce();
    assertThat(task.isDone()).isFalse();
    return task;
  }

  private void iterate(int times) {
    for (int i = 0; i < times; i++) {
      loop.callSoon(() -> {});
      loop.runOnce();
    }
  }

  @Test
  void ofTwoItemsThatArriveInOneStepOneIsReturnedAndTheOtherStaysQueued() {
    Task<String> select = waiting(either()::await);
    left.offer("a");
    right.offer("b");
    loop.runUntilIdle();
    assertThat(select.resultNow()).isEqualTo("a");
    assertThat(left.poll()).isNull();
    assertThat(right.poll()).isEqualTo("b");
  }

  @Test
  void aSelectWokenByOneQueueThatTakesFromAnotherWakesTheTakerBehindIt() {
    Task<String> select = waiting(either()::await);
    Task<String> taker = waiting(right::take);
    right.offer("b");
    left.offer("a");
    loop.runUntilIdle();
    assertThat(List.of(select.resultNow(), taker.resultNow())).containsExactly("a", "b");
  }

  @Test
  void anItemOfferedAsASelectIsCancelledReachesEitherItOrTheTakerBehind() {
    for (int gap = 0; gap <= 3; gap++) {
      for (boolean offerFirst : List.of(true, false)) {
        Task<String> select = waiting(either()::await);
        Task<String> taker = waiting(left::take);
        Runnable offer = () -> left.offer("item");
        Runnable cancel = select::cancel;
        (offerFirst ? offer : cancel).run();
        iterate(gap);
        (offerFirst ? cancel : offer).run();
        loop.runUntilIdle();
        boolean inTime = offerFirst && gap != 0;
        assertThat((inTime ? select : taker).resultNow()).isEqualTo("item");
        assertThat(inTime ? !taker.isDone() : select.isCancelled()).isTrue();
        assertThat(left.isEmpty()).isTrue();
        taker.cancel();
        loop.runUntilIdle();
      }
    }
  }

  @Test
  void roomMadeAsASelectIsCancelledGoesToThePutterBehind() {
    left.offer("old");
    Task<String> select = waiting(new Select<String>().onPut(left, "select's", () -> "put")::await);
    Async.spawn(loop, () -> left.put("putter's"));
    loop.runUntilIdle();
    left.poll();
    select.cancel();
    loop.runUntilIdle();
    assertThat(select.isCancelled()).isTrue();
    assertThat(left.poll()).isEqualTo("putter's");
  }

  @Test
  void aSelectThatPutsMeetsASelectThatTakesAndEachItemPassesOnce() throws Exception {
    List<String> items = IntStream.range(0, 200).mapToObj(i -> "item " + i).toList();
    inTask(
        () -> {
          Async.spawn(
              () ->
                  items.forEach(item -> new Select<String>().onPut(left, item, () -> "").await()));
          Select<String> select = either();
          items.forEach(item -> log.add(select.await()));
        });
    assertThat(log).isEqualTo(items);
    assertThat(left.isEmpty()).isTrue();
  }

  @Test
  void aQueueThatIsShutDownUnderASelectMakesItThrow() {
    right.offer("full");
    Task<String> taking = waiting(new Select<String>().onTake(left, item -> item)::await);
    Task<String> putting = waiting(new Select<String>().onPut(right, "more", () -> "put")::await);
    left.shutdown();
    right.shutdown();
    loop.runUntilIdle();
    assertThat(taking.exceptionNow()).isInstanceOf(QueueShutdownException.class);
    assertThat(putting.exceptionNow()).isInstanceOf(QueueShutdownException.class);
    assertThat(right.shutdownNow()).containsExactly("full");
  }

  @Test
  void aQueueThatIsShutDownUsesUpItsTurnAndHidesNoOtherItem() throws Exception {
    left.shutdown();
    right.offer("b");
    Select<String> select = either();
    inTask(
        () -> {
          assertThatThrownBy(select::await).isInstanceOf(QueueShutdownException.class);
          assertThat(select.await()).isEqualTo("b");
        });
  }

  @Test
  void readyBranchesTakeTurnsBeginningWithTheFirst() throws Exception {
    Promise<String> done = new Promise<>(loop);
    done.complete("c");
    Select<String> select =
        either().onTimeout(Duration.ZERO, () -> "late").onDone(done, Promise::resultNow);
    inTask(
        () -> {
          for (int i = 0; i < 7; i++) {
            left.offer("a");
            right.offer("b");
            log.add(select.await());
          }
        });
    assertThat(log).containsExactly("a", "b", "c", "a", "b", "c", "a");
  }

  @Test
  void theShortestLimitCountsFromEachCallAndAStolenItemDoesNotRestartIt() throws Exception {
    Select<String> select =
        either()
            .onTimeout(Duration.ofSeconds(Long.MAX_VALUE), () -> "long")
            .onTimeout(ofMillis(10), () -> "short")
            .onTimeout(ofMillis(10), () -> "equal");
    loop.callLater(
        ofMillis(4),
        () -> {
          left.offer("stolen");
          left.poll();
        });
    loop.callLater(ofMillis(30), () -> right.offer("just in time"));
    inTask(
        () -> {
          for (int i = 0; i < 3; i++) {
            note(select.await());
          }
        });
    assertThat(log).containsExactly("short@10", "short@20", "just in time@30");
  }

  @Test
  void aLimitOfZeroNeverSuspends() throws Exception {
    inTask(
        () -> {
          loop.callSoon(noting("callback"));
          note(either().onTimeout(Duration.ZERO, () -> "none").await());
          Async.yieldNow();
        });
    assertThat(log).containsExactly("none@0", "callback@0");
  }

  @Test
  void aCancelledSelectSparesItsPartAndLeavesNoTimer() {
    Promise<String> part = new Promise<>(loop);
    Task<String> select =
        waiting(either().onDone(part, Promise::resultNow).onTimeout(ofMillis(9), () -> "")::await);
    select.cancel();
    loop.runUntilIdle();
    assertThat(select.isCancelled()).isTrue();
    assertThat(part.isDone()).isFalse();
    assertThat(loop.time()).isZero();
  }

  @Test
  void aPartThatFailsOrIsCancelledIsHandedToItsBranch() {
    Promise<String> failing = new Promise<>(loop);
    Promise<String> cancelled = new Promise<>(loop);
    Task<String> first =
        waiting(either().onDone(failing, part -> part.exceptionNow().toString())::await);
    Task<Boolean> second =
        waiting(new Select<Boolean>().onDone(cancelled, Promise::isCancelled)::await);
    failing.fail(new Exception("broken"));
    cancelled.cancel();
    loop.runUntilIdle();
    assertThat(first.resultNow()).endsWith("broken");
    assertThat(second.resultNow()).isTrue();
  }

  @Test
  void aFunctionMaySuspendOrThrowAndHoldsUpNoOtherTaker() {
    Error error = new Error("from the function");
    Select<String> select =
        new Select<String>()
            .onTake(
                left,
                item -> {
                  Async.sleep(ofMillis(5));
                  throw error;
                })
            .onTake(right, item -> item);
    Task<String> selecting = waiting(select::await);
    Async.spawn(loop, () -> note(right.take()));
    loop.runUntilIdle();
    right.offer("b");
    left.offer("a");
    loop.runUntilIdle();
    assertThat(selecting.exceptionNow()).isSameAs(error);
    assertThat(log).containsExactly("b@0");
    assertThat(left.isEmpty()).isTrue();
  }

  @Test
  void tasksThatShareASelectAreServedInTheirOrderAndItSpawnsNoTask() throws Exception {
    Select<String> select = either();
    List<Task<String>> tasks = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      tasks.add(waiting(select::await));
    }
    // Tasks are numbered as they are spawned.
    assertThat(Async.spawn(loop, () -> {}).name())
        .isEqualTo("task-" + (Long.parseLong(tasks.get(0).name().substring(5)) + 200));
    for (int i = 0; i < 200; i++) {
      (i % 3 == 0 ? left : right).offer("item " + i);
      loop.runUntilIdle();
      assertThat(tasks.get(i).resultNow()).isEqualTo("item " + i);
    }
  }

  @Test
  void aClosingLoopCancelsASelectAndLeavesTheItem() {
    Task<String> select =
        waiting(
            either()
                    .onDone(new Promise<String>(loop), Promise::resultNow)
                    .onTimeout(ofMillis(9), () -> "")
                ::await);
    left.offer("a");
    loop.close();
    assertThat(select.isCancelled()).isTrue();
    assertThat(left.size()).isEqualTo(1);
  }

  @Test
  void misuseIsRefusedBeforeAnythingIsTaken() throws Exception {
    left.offer("a");
    assertThatThrownBy(either()::await).hasMessageContaining("only inside a task");
    assertThat(left.size()).isEqualTo(1);
    inTask(() -> assertThatThrownBy(new Select<String>()::await).hasMessageContaining("no branch"));
  }

  @Test
  void aPartOfAnotherLoopIsRefusedAndLeavesNoWaiterBehind() throws Exception {
    Promise<String> foreign = new Promise<>(realLoop());
    inTask(
        () ->
            assertThatThrownBy(
                    either().onDone(foreign, Promise::resultNow).onTimeout(ofMillis(1), () -> "")
                        ::await)
                .isInstanceOf(IllegalStateException.class));
    Task<String> taker = waiting(left::take);
    left.offer("a");
    loop.runUntilIdle();
    assertThat(taker.resultNow()).isEqualTo("a");
  }

  /** Each select suspends, and would leave a listener, a place in a queue or a timer behind. */
  static final class ManySelects {
    private ManySelects() {}

    public static void main(String[] args) throws Exception {
      Async.run(
          EventLoop.builder().clock(new VirtualClock()).taskThreads(TaskThreads.valueOf(args[0])),
          () -> {
            EventLoop own = EventLoop.current();
            Promise<Integer> never = new Promise<>(own);
            AsyncQueue<Integer> busy = new AsyncQueue<>();
            AsyncQueue<Integer> idle = new AsyncQueue<>();
            int count = Integer.parseInt(args[1]);
            int taken = 0;
            for (int i = 0; i < count; i++) {
              own.callSoon(() -> busy.offer(1));
              taken +=
                  new Select<Integer>()
                      .onDone(never, part -> 0)
                      .onTake(idle, item -> 0)
                      .onTake(busy, item -> item)
                      .onTimeout(Duration.ofDays(1), () -> 0)
                      .await();
            }
            System.out.println(taken + " taken, " + idle.size() + " left, " + never);
          });
    }
  }

  @Test
  @Tag("slow")
  void manySelectsBesideAPromiseThatNeverEndsFitInASmallHeap() throws Exception {
    // The other kinds switch threads for each select. A leak of 80 bytes each still fills the heap.
    int count = threads == TaskThreads.CARRIED ? 1_000_000 : 100_000;
    try (ChildJvm child =
        new ChildJvm(
            "", List.of("-Xmx8m", "-XX:+UseSerialGC"), ManySelects.class, threads, count)) {
      assertThat(child.finish(0)).contains(count + " taken, 0 left, a promise (pending)");
    }
  }
}
