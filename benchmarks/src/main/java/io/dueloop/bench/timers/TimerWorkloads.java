package io.dueloop.bench.timers;

import static io.dueloop.bench.harness.Names.CPU;
import static io.dueloop.bench.harness.Names.EPOLL;
import static io.dueloop.bench.harness.Names.JDK;
import static io.dueloop.bench.harness.Names.MILLION;
import static io.dueloop.bench.harness.Names.NIO;
import static io.dueloop.bench.harness.Names.VERTX;
import static io.dueloop.bench.harness.Workload.Contender.floor;
import static io.dueloop.bench.harness.Workload.Contender.ours;
import static io.dueloop.bench.harness.Workload.Contender.peer;
import static java.time.Duration.ofNanos;

import io.dueloop.EventLoop;
import io.dueloop.bench.harness.Python;
import io.dueloop.bench.harness.Workload;
import io.dueloop.bench.harness.Workload.Contender;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;

/** The workloads of timers and callbacks, and how each peer is set up for them. */
public final class TimerWorkloads {
  static final List<Integer> SCALES = List.of(1_000, 10_000, 100_000, 1_000_000, 10_000_000);

  private static final String WHEEL = "HashedWheelTimer";

  /** A workload for anything with timers. */
  private interface Job {
    double[] run(Supplier<Scheduler> scheduler) throws Exception;
  }

  private TimerWorkloads() {}

  public static List<Workload> all() {
    List<Workload> all = new ArrayList<>();
    SCALES.forEach(size -> all.add(churn(size)));
    all.addAll(List.of(fifo(), pushBack(), fire(), heap(), purge(), burst()));
    all.addAll(List.of(lateness(), chains(), handOff()));
    return all;
  }

  static String churnName(int size) {
    return "churn-" + (size < MILLION ? size / 1000 + "k" : size / MILLION + "m");
  }

  private static Workload churn(int size) {
    Job job = scheduler -> TimerChurn.random(scheduler, size);
    // HashedWheelTimer files 100,000 timers in a tick at most, so its ticks must be short.
    // A wheel should span the longest delay, and Agrona's have few timers in each tick.
    int bits = Math.max(6, Integer.SIZE - Integer.numberOfLeadingZeros(size / 8));
    List<Contender> contenders = withWheels(job, 10, 37 - bits, bits);
    if (size == 10_000 || size == MILLION) {
      contenders.add(peer(VERTX, () -> job.run(VertxScheduler::new)));
      contenders.add(floor("no structure", () -> job.run(NoScheduler::new)));
      contenders.addAll(Python.peers("churn", size));
    }
    return new Workload(
        churnName(size),
        String.format(
            Locale.ROOT, "Cancel a random one of %,d timers (10-70 s), and set another", size),
        CPU,
        1,
        contenders);
  }

  private static Workload fifo() {
    return new Workload(
        "fifo",
        "Cancel the oldest of 1,000,000 timers (30 s), and set another",
        CPU,
        1,
        withWheels(scheduler -> TimerChurn.oldest(scheduler, MILLION), 10, 12, 17));
  }

  private static Workload pushBack() {
    String store = "a bare store";
    return new Workload(
        "push-back",
        "Push back a random one of 100,000 idle time-outs (30 s)",
        CPU,
        1,
        List.of(
            ours("Dueloop", PushBack::rescheduling).against(store),
            floor(store, PushBack::storing),
            floor("a check and a store", PushBack::checkingAndStoring)));
  }

  private static Workload fire() {
    Job job = TimerFiring::spread;
    List<Contender> contenders = withWheels(job, 1, 14, 17);
    contenders.set(0, contenders.get(0).against(WHEEL));
    contenders.add(peer(VERTX, () -> job.run(VertxScheduler::new)));
    contenders.addAll(Python.peers("fire", MILLION));
    return new Workload(
        "fire",
        "Set and fire 1,000,000 timers over 1 s",
        List.of("ns CPU", "% early", "% out of order"),
        1,
        contenders);
  }

  private static Workload heap() {
    return new Workload(
        "heap",
        "Heap for each of 1,000,000 timers",
        List.of("bytes"),
        1,
        withWheels(TimerChurn::footprint, 10, 20, 17));
  }

  private static Workload purge() {
    return new Workload(
        "purge",
        "Longest pause while 1,000,000 timers are cancelled, 100 in each turn",
        List.of("ms"),
        1,
        ordered(TimerChurn::longestPause));
  }

  private static Workload burst() {
    return new Workload(
        "burst",
        "1,000,000 timers fall due while the thread is busy",
        List.of("ms to the first", "ms to the last"),
        2,
        ordered(TimerFiring::burst));
  }

  private static Workload lateness() {
    Job job = TimerFiring::lateness;
    List<Contender> contenders = new ArrayList<>();
    contenders.add(ours("Dueloop", () -> job.run(LoopScheduler::new)).against("parkNanos"));
    contenders.add(
        ours(
                "Dueloop, spinning 200 µs",
                () ->
                    job.run(
                        () ->
                            new LoopScheduler(
                                EventLoop.builder().spinBeforeDeadline(ofNanos(200_000)))))
            .against("parkNanos"));
    contenders.add(peer("parkNanos", () -> job.run(NoScheduler::new)));
    contenders.add(peer(JDK, () -> job.run(ExecutorScheduler::jdk)));
    contenders.add(peer(NIO, () -> job.run(ExecutorScheduler::nio)));
    contenders.add(peer(EPOLL, () -> job.run(ExecutorScheduler::epoll)));
    contenders.addAll(Python.peers("lateness", 500));
    return new Workload(
        "lateness",
        "Lateness of 0.2-5 ms delays, with a socket open",
        List.of("µs median", "µs p99", "% of a core"),
        1,
        contenders);
  }

  private static Workload chains() {
    List<Contender> contenders = loops(Callbacks::chains);
    contenders.add(1, ours("Dueloop, callSoon", Callbacks::chainsWithHandles));
    contenders.addAll(Python.peers("chains", MILLION));
    return new Workload("execute", "`execute` on the loop, in 1,000 chains", CPU, 1, contenders);
  }

  private static Workload handOff() {
    return new Workload(
        "hand-off",
        "`execute` from another thread",
        List.of("ns CPU", "ns elapsed"),
        2,
        loops(Callbacks::handOffs));
  }

  private static List<Contender> ordered(Job job) {
    return new ArrayList<>(
        List.of(
            ours("Dueloop", () -> job.run(LoopScheduler::new)),
            peer(JDK, () -> job.run(ExecutorScheduler::jdk)),
            peer(NIO, () -> job.run(ExecutorScheduler::nio))));
  }

  private static List<Contender> loops(Job job) {
    List<Contender> contenders = ordered(job);
    contenders.add(peer(EPOLL, () -> job.run(ExecutorScheduler::epoll)));
    contenders.add(peer(VERTX, () -> job.run(VertxScheduler::new)));
    return contenders;
  }

  private static List<Contender> withWheels(
      Job job, int tickMillis, int agronaTickBits, int agronaSizeBits) {
    List<Contender> contenders = ordered(job);
    contenders.add(peer(WHEEL, () -> job.run(() -> new WheelScheduler(tickMillis))));
    contenders.add(
        peer("Agrona", () -> job.run(() -> new AgronaScheduler(agronaTickBits, agronaSizeBits))));
    return contenders;
  }
}
