package io.dueloop.bench.harness;

import io.dueloop.bench.harness.Workload.Contender;
import java.util.List;

/** asyncio and uvloop, on the interpreter that the variable PYTHON names. */
public final class Python {
  private static final String INTERPRETER = System.getenv().getOrDefault("PYTHON", "");
  private static final String SCRIPT =
      System.getenv().getOrDefault("PEER_SCRIPT", "benchmarks/peer.py");

  private Python() {}

  public static List<String> loops() {
    return INTERPRETER.isEmpty() ? List.of() : List.of("asyncio", "uvloop");
  }

  public static List<Contender> peers(String workload, int size) {
    return loops().stream()
        .map(loop -> Contender.peer(loop, () -> Processes.figuresOf(command(loop, workload, size))))
        .toList();
  }

  public static List<String> command(String loop, String workload, int size) {
    return List.of(INTERPRETER, SCRIPT, loop, workload, String.valueOf(size));
  }
}
