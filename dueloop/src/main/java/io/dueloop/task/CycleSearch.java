package io.dueloop.task;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One search of {@link AwaitCycles}, with no recursion:
 *
 * <ol>
 *   <li>It builds the graph of what the given tasks wait for.
 *   <li>It <em>frees</em> each future that waits for nothing in the graph, and then those that wait
 *       only for freed ones.
 *   <li>Whatever is left waits for a cycle. It fails an await in that cycle, which frees the task,
 *       and goes on.
 * </ol>
 */
final class CycleSearch {
  private static final class Node {
    final DependentFuture<?> future;
    final List<Node> dependencies = new ArrayList<>(1);
    final List<Node> dependents = new ArrayList<>(1);

    /** How many more of its dependencies must be freed before it is. */
    int missing;

    boolean free;

    Node(DependentFuture<?> future) {
      this.future = future;
    }
  }

  private final boolean stopsAtExplored;
  private final Map<FutureState<?>, Node> byFuture = new HashMap<>();
  private final List<Node> nodes = new ArrayList<>();
  private long steps;

  CycleSearch(boolean stopsAtExplored) {
    this.stopsAtExplored = stopsAtExplored;
  }

  /** Returns how many edges it followed. */
  long run(List<TaskState<?>> tasks) {
    tasks.forEach(this::nodeOf);
    for (int i = 0; i < nodes.size(); i++) {
      expand(nodes.get(i));
    }
    for (Node node : nodes) {
      if (node.missing <= 0) {
        free(node);
      }
    }
    for (Node node : nodes) {
      while (!node.free) {
        free(breakCycle(cycleBelow(node)));
      }
    }
    return steps;
  }

  /** Null for a future that cannot be waiting for a cycle. */
  private @Nullable Node nodeOf(FutureState<?> awaited) {
    FutureState<?> inner = unshielded(awaited);
    if (awaited.isDone() || inner.isDone() || !(inner instanceof DependentFuture<?> future)) {
      return null;
    }
    Node node = byFuture.get(future);
    if (node != null || (stopsAtExplored && future.explored)) {
      return node;
    }
    future.explored = true;
    if (future instanceof TaskState<?> task
        && (task.awaited == null
            || task.isRefused()
            || !(unshielded(task.awaited) instanceof DependentFuture))) {
      return null;
    }
    node = new Node(future);
    byFuture.put(future, node);
    nodes.add(node);
    return node;
  }

  private static FutureState<?> unshielded(FutureState<?> future) {
    return future instanceof Shield<?> shield ? shield.innermost() : future;
  }

  private void expand(Node node) {
    boolean onlyOne = node.future.needsOnlyOne();
    for (Awaitable<?> part : node.future.dependencies()) {
      steps++;
      Node dependency = nodeOf(FutureState.of(part));
      if (dependency != null) {
        node.dependencies.add(dependency);
        dependency.dependents.add(node);
        node.missing = onlyOne ? 1 : node.missing + 1;
      } else if (onlyOne) {
        // This part can end the wait. It is explored, so a search will return if that changes.
        node.missing = 0;
        return;
      }
    }
  }

  private static void free(Node first) {
    Deque<Node> left = new ArrayDeque<>(List.of(first));
    while (!left.isEmpty()) {
      Node node = left.remove();
      if (!node.free) {
        node.free = true;
        for (Node dependent : node.dependents) {
          if (--dependent.missing == 0) {
            left.add(dependent);
          }
        }
      }
    }
  }

  /** A node that is not free has a dependency that is not, so following those leads to a cycle. */
  private static List<Node> cycleBelow(Node start) {
    Set<Node> path = new LinkedHashSet<>();
    Node node = start;
    while (path.add(node)) {
      List<Node> below = node.dependencies;
      while (below.get(below.size() - 1).free) {
        below.remove(below.size() - 1);
      }
      node = below.get(below.size() - 1);
    }
    List<Node> all = new ArrayList<>(path);
    return all.subList(all.indexOf(node), all.size());
  }

  /**
   * Returns the node of the task that was failed. That is never one that waits for its group, which
   * must not be left early. Groups form a tree, so each cycle has another task.
   */
  private static Node breakCycle(List<Node> cycle) {
    while (!(cycle.get(0).future instanceof TaskState<?> task
        && task.awaited != null
        && !task.awaited.outlastsGrace())) {
      Collections.rotate(cycle, -1);
    }
    List<TaskState<?>> tasks = new ArrayList<>();
    for (Node node : cycle) {
      if (node.future instanceof TaskState<?> member) {
        tasks.add(member);
      }
    }
    task.refuseAwait(Diagnostics.reportDeadlock(tasks));
    task.resumeAtOnce();
    return cycle.get(0);
  }
}
