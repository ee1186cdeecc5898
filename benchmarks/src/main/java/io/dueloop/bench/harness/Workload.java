package io.dueloop.bench.harness;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One job that every contender does.
 *
 * @param units what each of a trial's figures is; less is better in those that are compared
 * @param compared how many of those, from the first, get a ratio
 */
public record Workload(
    String name, String title, List<String> units, int compared, List<Contender> contenders) {
  /** Does the work once, in a JVM of its own, checks that it was done, and returns the figures. */
  public interface Measure {
    double[] run() throws Exception;
  }

  public enum Role {
    OURS,
    PEER,
    /** Shown for scale: it does not do the whole job. */
    FLOOR
  }

  /**
   * One way to do the job.
   *
   * @param rival the peer to compare one of ours with, or null for the best
   * @param obstacle says why it cannot run on this machine, if so
   */
  public record Contender(
      String name,
      Role role,
      List<String> jvmFlags,
      @Nullable String rival,
      Measure measure,
      Supplier<Optional<String>> obstacle) {
    /** The flag for carried tasks. */
    public static final List<String> CARRY = List.of("--add-opens=java.base/java.lang=ALL-UNNAMED");

    public static Contender ours(String name, Measure measure) {
      return new Contender(name, Role.OURS, CARRY, null, measure, Optional::empty);
    }

    public static Contender peer(String name, Measure measure) {
      return new Contender(name, Role.PEER, List.of(), null, measure, Optional::empty);
    }

    public static Contender floor(String name, Measure measure) {
      return new Contender(name, Role.FLOOR, List.of(), null, measure, Optional::empty);
    }

    public Contender withFlags(String... flags) {
      return new Contender(name, role, List.of(flags), rival, measure, obstacle);
    }

    /** With the flag for carried tasks, for a peer that is Dueloop on real sockets. */
    public Contender carrying() {
      return new Contender(name, role, CARRY, rival, measure, obstacle);
    }

    public Contender against(String peer) {
      return new Contender(name, role, jvmFlags, peer, measure, obstacle);
    }

    public Contender unless(Supplier<Optional<String>> obstacle) {
      return new Contender(name, role, jvmFlags, rival, measure, obstacle);
    }
  }
}
