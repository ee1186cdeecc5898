package io.dueloop.sim;

import static io.dueloop.sim.Register.read;
import static io.dueloop.sim.Register.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dueloop.sim.Register.Kind;
import io.dueloop.sim.Register.Op;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The checker, with no simulation. */
class HistoryTest {
  private static final Register MODEL = new Register();
  private static final List<Kind> KINDS = List.of(Kind.READ, Kind.WRITE, Kind.CAS, Kind.MIX);

  private final History<Op, @Nullable Object> history = Register.history();

  /** An operation as the oracle sees it. */
  private static final class Recorded {
    final Op op;
    final History.Call<@Nullable Object> call;
    final int called;
    int returned = Integer.MAX_VALUE;
    boolean hasActed;
    @Nullable Object output;

    Recorded(Op op, History.Call<@Nullable Object> call, int called) {
      this.op = op;
      this.call = call;
      this.called = called;
    }
  }

  /** Clients of a true register. One operation in so many has no outcome, or a wrong one. */
  private record Workload(int operations, int clients, int unknownOneIn, int wrongOneIn) {
    List<Recorded> play(History<Op, @Nullable Object> history, Random random, IntFunction<Op> ops) {
      Map<String, @Nullable Integer> states = new HashMap<>();
      List<Recorded> all = new ArrayList<>();
      List<Recorded> open = new ArrayList<>();
      for (int time = 0, begun = 0; begun < operations || !open.isEmpty(); time++) {
        if (begun < operations
            && open.size() < clients
            && (open.isEmpty() || random.nextBoolean())) {
          Op op = ops.apply(begun++);
          Recorded next = new Recorded(op, history.begin(op), time);
          open.add(next);
          all.add(next);
          continue;
        }
        Recorded one = open.get(random.nextInt(open.size()));
        if (random.nextInt(2 * unknownOneIn) == 0) {
          open.remove(one);
        } else if (one.hasActed) {
          open.remove(one);
          one.returned = time;
          one.call.ok(one.output);
        } else if (random.nextInt(20) == 0) {
          open.remove(one);
          all.remove(all.lastIndexOf(one));
          one.call.failed();
        } else {
          Integer state = states.get(one.op.key());
          boolean isWrong = random.nextInt(wrongOneIn) == 0;
          one.output = MODEL.output(isWrong ? Integer.valueOf(random.nextInt(4)) : state, one.op);
          one.hasActed = true;
          states.put(one.op.key(), MODEL.next(state, one.op));
        }
      }
      return all;
    }
  }

  /** Tries every order of all keys together. */
  private static boolean bruteForce(List<Recorded> left, Map<String, @Nullable Integer> states) {
    int deadline = left.stream().mapToInt(each -> each.returned).min().orElse(Integer.MAX_VALUE);
    if (deadline == Integer.MAX_VALUE) {
      return true;
    }
    for (Recorded one : left) {
      Integer state = states.get(one.op.key());
      if (one.called < deadline
          && (one.returned == Integer.MAX_VALUE
              || Objects.equals(one.output, MODEL.output(state, one.op)))) {
        List<Recorded> rest = new ArrayList<>(left);
        rest.remove(one);
        Map<String, @Nullable Integer> after = new HashMap<>(states);
        after.put(one.op.key(), MODEL.next(state, one.op));
        if (bruteForce(rest, after)) {
          return true;
        }
      }
    }
    return false;
  }

  @Test
  void itAgreesWithBruteForce() {
    int violations = 0;
    for (int seed = 0; seed < 6_000; seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      History<Op, @Nullable Object> small = Register.history();
      int keys = 1 + random.nextInt(2);
      List<Recorded> all =
          new Workload(2 + random.nextInt(8), 1 + random.nextInt(4), 1 + random.nextInt(6), 2)
              .play(
                  small,
                  random,
                  i ->
                      new Op(
                          KINDS.get(random.nextInt(4)),
                          "k" + random.nextInt(keys),
                          random.nextInt(3)));
      Throwable thrown = catchThrowable(small::assertLinearizable);
      if (bruteForce(all, Map.of())) {
        assertThat(thrown).as("seed %d", seed).isNull();
      } else {
        violations++;
        assertThat(thrown)
            .as("seed %d", seed)
            .isInstanceOf(AssertionError.class)
            .message()
            .containsPattern("the model allows \\w");
      }
    }
    assertThat(violations).isBetween(1_500, 4_500);
  }

  private void playRegister(int operations, int unknownOneIn) {
    Random random = new Random(1);
    new Workload(operations, 5, unknownOneIn, Integer.MAX_VALUE)
        .play(history, random, i -> random.nextBoolean() ? read("x") : write("x", i));
  }

  private List<String> violation() {
    Throwable thrown = catchThrowable(history::assertLinearizable);
    assertThat(thrown).isInstanceOf(AssertionError.class);
    return Objects.requireNonNull(thrown.getMessage()).lines().toList();
  }

  @Test
  void aLongHistoryWithHundredsOfUnknownOutcomesPasses() {
    playRegister(100_000, 500);
    assertThat(catchThrowable(history::assertLinearizable)).isNull();
  }

  @Test
  void aStaleReadAmongThousandsIsShownWithTheWriteThatItMissed() {
    playRegister(2_000, 60);
    history.begin(write("x", -1)).ok("ok");
    history.begin(write("x", -2)).ok("ok");
    IntStream.range(0, 500).forEach(i -> history.begin(read("x")).ok(-2));
    history.begin(read("x")).ok(-1);
    playRegister(1_000, 40);
    List<String> lines = violation();
    assertThat(lines).hasSize(5);
    assertThat(lines.get(2)).endsWith("WRITE x -1 -> ok");
    assertThat(lines.get(3)).endsWith("WRITE x -2 -> ok");
    assertThat(lines.get(4)).contains("READ x -> -1   <- the model allows -2 or ");
  }

  @Test
  @Tag("slow")
  void aViolationIsFoundThoughManySetsOfUnknownOperationsExplainWhatCameBefore() {
    Random random = new Random(2);
    new Workload(1_000, 5, 15, Integer.MAX_VALUE)
        .play(history, random, i -> new Op(KINDS.get(random.nextInt(3)), "x", random.nextInt(8)));
    history.begin(read("x")).ok(99);
    assertThat(violation()).hasSizeLessThan(12).last().asString().contains("READ x -> 99   <- ");
  }

  @Test
  void aViolationIsFoundBehindHundredsOfReadsThatOverlap() {
    history.begin(write("x", 1)).ok("ok");
    var reads = IntStream.range(0, 300).mapToObj(i -> history.begin(read("x"))).toList();
    history.begin(write("x", 2)).ok("ok");
    IntStream.range(0, 300).forEach(i -> reads.get(i).ok(1 + i % 2));
    history.begin(read("x")).ok(1);
    assertThat(violation()).hasSizeLessThan(8).last().asString().contains("READ x -> 1   <- ");
  }

  @Test
  void aReadThatProvesAnUnknownWriteIsPartOfTheWitness() {
    history.begin(write("x", 1)).ok("ok");
    history.begin(write("x", 2));
    history.begin(read("x")).ok(1);
    history.begin(read("x")).ok(2);
    history.begin(read("x")).ok(2);
    history.begin(read("x")).ok(1);
    assertThat(violation())
        .containsExactly(
            "The history is not linearizable.",
            "The key x has 6 operations, 1 of unknown outcome. No order explains these, from the state null:",
            "  #1 to #2: WRITE x 1 -> ok",
            "  #3 onwards: WRITE x 2 -> unknown",
            "  #6 to #7: READ x -> 2",
            "  #10 to #11: READ x -> 1   <- the model allows 2");
  }

  @Test
  void aValueFromLongAgoIsTracedToTheWriteThatReplacedIt() {
    IntStream.range(0, 100).forEach(i -> history.begin(write("x", i)).ok("ok"));
    history.begin(read("x")).ok(7);
    assertThat(violation())
        .endsWith(
            "  #199 to #200: WRITE x 99 -> ok",
            "  #201 to #202: READ x -> 7   <- the model allows 99",
            "That output was last right before:",
            "  #17 to #18: WRITE x 8 -> ok");
  }

  @Test
  void aFailedOperationHasNoEffectAndAnUnknownOneMayHaveItLate() {
    History.Call<@Nullable Object> late = history.begin(write("x", 1));
    history.begin(read("x")).ok(null);
    history.begin(write("x", 2)).ok("ok");
    history.begin(read("x")).ok(1);
    history.assertLinearizable();
    late.failed();
    assertThat(violation()).last().asString().endsWith("READ x -> 1   <- the model allows 2");
  }

  @Test
  void anOperationHasOneOutcome() {
    History.Call<@Nullable Object> done = history.begin(read("x"));
    History.Call<@Nullable Object> failed = history.begin(read("x"));
    done.ok(null);
    failed.failed();
    assertThatIllegalStateException()
        .isThrownBy(() -> done.ok(1))
        .withMessageStartingWith("ok was called after ok");
    assertThatIllegalStateException()
        .isThrownBy(done::failed)
        .withMessageStartingWith("failed was called after ok");
    assertThatIllegalStateException()
        .isThrownBy(() -> failed.ok(1))
        .withMessageContaining("READ x");
    history.assertLinearizable();
  }

  @Test
  @Tag("slow")
  void aHardKeyIsRefusedBeforeItFillsTheHeapAndHidesNoViolationOfAnother() {
    History<String, String> log =
        History.of(
            "x".repeat(20_000),
            new History.Model<String, String, String>() {
              @Override
              public String next(String state, String input) {
                return state + input;
              }

              @Override
              public String output(String state, String input) {
                return state;
              }

              @Override
              public Object key(String input) {
                return input.equals("other") ? "easy" : "hard";
              }
            });
    IntStream.range(0, 12).forEach(i -> log.begin("," + i));
    log.begin("").ok("lost");
    assertThatIllegalStateException()
        .isThrownBy(log::assertLinearizable)
        .withMessageContainingAll(
            "too hard", "hard has 13 operations, 12 of", "-> lost", "Model.key");
    log.begin("other").ok("wrong");
    assertThatThrownBy(log::assertLinearizable)
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("other -> wrong");
  }

  @Test
  void threadsMayShareIt() throws InterruptedException {
    AtomicInteger register = new AtomicInteger();
    history.begin(write("x", 0)).ok("ok");
    Runnable client =
        () -> {
          for (int i = 1; i <= 2_000; i++) {
            History.Call<@Nullable Object> call = history.begin(write("x", i));
            register.set(i);
            call.ok("ok");
            history.begin(read("x")).ok(register.get());
          }
        };
    List<Thread> threads = List.of(new Thread(client), new Thread(client), new Thread(client));
    threads.forEach(Thread::start);
    for (Thread thread : threads) {
      thread.join();
    }
    history.assertLinearizable();
    history.begin(read("x")).ok(-1);
    assertThat(violation().get(1)).startsWith("The key x has 12002 operations, 0 of");
  }

  private static <S> History<String, Object> historyOf(
      S initial, BiFunction<S, String, S> next, Function<S, Object> output, Object key) {
    return History.of(
        initial,
        new History.Model<S, String, Object>() {
          @Override
          public S next(S state, String input) {
            return next.apply(state, input);
          }

          @Override
          public Object output(S state, String input) {
            return output.apply(state);
          }

          @Override
          public Object key(String input) {
            return key;
          }
        });
  }

  private static void assertRefused(History<String, Object> history, Object output, String why) {
    history.begin("a").ok(output);
    assertThatIllegalStateException()
        .isThrownBy(history::assertLinearizable)
        .withMessageContaining(why);
  }

  @Test
  void aModelThatChangesItsStateInPlaceIsRefused() {
    List<Collection<String>> states = List.of(new ArrayList<>(), new ArrayDeque<>());
    for (Collection<String> state : states) {
      assertRefused(
          historyOf(state, (items, item) -> items.add(item) ? items : null, Collection::size, ""),
          0,
          "Model.next has changed the state that it was given, for the operation a");
    }
    assertRefused(
        historyOf(new int[1], (count, input) -> count, count -> ++count[0], ""),
        1,
        "Model.output has changed the state");
  }

  @Test
  void anArrayIsRefusedAsAnOutputOrAKey() {
    assertRefused(
        historyOf("", (state, input) -> input, state -> new byte[0], ""),
        new byte[0],
        "Model.output has returned an array");
    assertRefused(
        historyOf("", (state, input) -> input, state -> state, new byte[1]),
        "",
        "Model.key has returned an array");
  }

  @Test
  void anOutputThatOnlyReadsLikeTheModelsIsExplained() {
    History<String, Object> longs = historyOf(1L, (state, input) -> state, state -> state, "");
    longs.begin("read").ok(1);
    assertThatThrownBy(longs::assertLinearizable)
        .hasMessageEndingWith("the model's java.lang.Long does not equal this java.lang.Integer");
  }
}
