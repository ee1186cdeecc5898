package io.dueloop.recipes.microraft;

import static io.dueloop.sim.Fault.Kind.CLOCK_SKEW;
import static io.dueloop.sim.Fault.Kind.HANG_UP;
import static io.dueloop.sim.Fault.Kind.KILL;
import static io.dueloop.sim.Fault.Kind.LOSS;
import static io.dueloop.sim.Fault.Kind.ONE_WAY;
import static io.dueloop.sim.Fault.Kind.PARTITION;
import static io.dueloop.sim.Fault.Kind.PAUSE;
import static io.dueloop.sim.Fault.Kind.RESET;
import static io.dueloop.sim.Fault.Kind.SLOW;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.dueloop.sim.Fault;
import io.dueloop.sim.SimHost;
import io.dueloop.sim.Simulation;
import io.dueloop.task.Async;
import io.microraft.RaftNode;
import io.microraft.statemachine.StateMachine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Three nodes under faults. Whichever believes that it leads writes twice a second.
 *
 * <p>It claims that all nodes apply the same entry at each index. The state machine records a
 * mismatch in a flag, and does not throw, since MicroRaft would catch an {@link AssertionError}.
 * The claim holds under faults of the network, pauses and skewed clocks. Under {@code KILL}, the
 * search finds logs that diverge. The mistake is in the set-up: these nodes have no {@code
 * RaftStore}, so a restart loses their log and their vote.
 */
public final class RaftScenario {
  private static final List<Member> GROUP =
      List.of(new Member("a", 7000), new Member("b", 7000), new Member("c", 7000));

  /** What the first node to apply each index had there. */
  private final Map<Long, Object> committed = new HashMap<>();

  private final Set<Member> leaders = new HashSet<>();
  private boolean diverged;
  private int writes;

  private RaftScenario() {}

  /** One run with every kind of fault but a crash. It passes. */
  public static void withoutRestarts(Simulation sim) {
    setUp(sim, PARTITION, ONE_WAY, SLOW, LOSS, RESET, HANG_UP, PAUSE, CLOCK_SKEW);
  }

  /** One run in which nodes restart. They have no store, so some seeds fail. */
  static void withRestarts(Simulation sim) {
    setUp(sim, KILL, PARTITION);
  }

  private static void setUp(Simulation sim, Fault.Kind... kinds) {
    RaftScenario run = new RaftScenario();
    GROUP.forEach(member -> sim.host(member.host(), host -> run.serve(member, host)));
    sim.chaos(ofSeconds(30), kinds);
    sim.always("all nodes apply the same entry at each index", () -> !run.diverged);
    sim.client(
        "observer",
        host -> {
          sim.awaitCalm();
          int before = run.committed.size();
          Async.sleep(ofSeconds(10));
          sim.sometimes("entries commit after the last fault", run.committed.size() > before);
          sim.sometimes("the leader changes", run.leaders.size() > 1);
        });
  }

  private void serve(Member self, SimHost host) throws Exception {
    RaftNode node = RaftNodes.start(self, GROUP, new Checker(host), host.clock(), host.random());
    Async.every(
        ofMillis(500),
        () -> {
          if (self.equals(node.getTerm().getLeaderEndpoint())) {
            leaders.add(self);
            // A deposed leader fails this future. Only what the nodes apply is checked.
            var unused = node.replicate("write " + ++writes);
          }
        });
  }

  /** Has no state of its own, and compares each entry with that of the other nodes. */
  private final class Checker implements StateMachine {
    private final SimHost host;

    Checker(SimHost host) {
      this.host = host;
    }

    @Override
    public Object runOperation(long index, Object operation) {
      Object earlier = committed.putIfAbsent(index, operation);
      if (earlier != null && !earlier.equals(operation)) {
        host.note(
            "applies '" + operation + "' at " + index + ", where '" + earlier + "' was committed");
        diverged = true; // MicroRaft would catch an AssertionError.
      }
      return operation;
    }

    @Override
    public void takeSnapshot(long index, Consumer<Object> chunks) {
      chunks.accept("no state");
    }

    @Override
    public void installSnapshot(long index, List<Object> chunks) {}

    @Override
    public Object getNewTermOperation() {
      return "new term";
    }
  }
}
