package io.dueloop.task;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One cancellation on its way through tasks and gathers that await each other.
 *
 * <p>asyncio recurses, and so reaches a task once for each path to it, of which there can be
 * exponentially many. This has the same effect, with no recursion and one step for each edge:
 *
 * <ol>
 *   <li>A depth-first search makes the first visit to each future, in asyncio's order. Only first
 *       visits complete futures, so only they decide the order of events. An edge back to a future
 *       that the search is still inside is a cycle, which is broken and reported.
 *   <li>A second pass, from the top down, counts the paths to each task and adds that many
 *       requests. A repeated request finds every promise below it cancelled already. Unless another
 *       task takes it, it therefore strikes at the task's next step.
 * </ol>
 */
final class CancellationWalk {
  private final LoopTasks tasks;
  private final Map<FutureState<?>, Node> nodes = new HashMap<>();

  /** Each node comes after all those below it. */
  private final List<Node> finished = new ArrayList<>();

  CancellationWalk(LoopTasks tasks) {
    this.tasks = tasks;
  }

  /** Whether a future hands a cancellation on to others, in place of ending at once. */
  static boolean passesOn(FutureState<?> future) {
    return (future instanceof TaskState || future instanceof Gather) && !future.isDone();
  }

  /** Returns whether any of the futures accepted. */
  boolean cancel(List<? extends Awaitable<?>> futures) {
    Node root = new Node(null, null, futures);
    walk(root);
    return root.accepted;
  }

  /** For a task whose request has been counted, and which awaits a future. */
  void deliver(TaskState<?> task) {
    Node root = new Node(task, null, List.of(requireNonNull(task.awaited)));
    nodes.put(task, root);
    walk(root);
  }

  private void walk(Node root) {
    for (Node node = root; node != null; ) {
      node =
          node.unvisited.hasNext()
              ? follow(node, FutureState.of(node.unvisited.next()))
              : finish(node);
    }
    root.paths = 1;
    for (int i = finished.size() - 1; i >= 0; i--) {
      countRequests(finished.get(i));
    }
  }

  /** Follows one edge, and returns the node at which the search goes on. */
  private Node follow(Node from, FutureState<?> target) {
    tasks.cancellationSteps++;
    if (!passesOn(target)) {
      from.accepted |= target.cancel();
      return from;
    }
    Node known = nodes.get(target);
    if (known == null) {
      Node node = new Node(target, from, awaitedBy(target));
      nodes.put(target, node);
      from.below.add(node);
      return node;
    }
    if (known.isFinished) {
      from.below.add(known);
    } else {
      breakCycle(known.future instanceof TaskState ? known : requireNonNull(from.nearestTask));
    }
    boolean accepts = !known.isFinished || known.acceptsAgain();
    from.accepted |= accepts;
    from.reachesTask |= accepts;
    return from;
  }

  /** A task that is uncancellable for now passes nothing on. */
  private static List<? extends Awaitable<?>> awaitedBy(FutureState<?> future) {
    if (future instanceof TaskState<?> task) {
      FutureState<?> awaited = task.awaited;
      return awaited == null || task.requests().outer != null ? List.of() : List.of(awaited);
    }
    return ((Gather<?, ?>) future).dependencies();
  }

  private @Nullable Node finish(Node node) {
    node.isFinished = true;
    finished.add(node);
    if (node.accepted && node.future instanceof Gather<?, ?> gather) {
      gather.markCancelRequested();
    }
    Node parent = node.parent;
    if (parent != null) {
      parent.accepted |= node.accepted || node.future instanceof TaskState;
      parent.reachesTask |= node.acceptsAgain();
    }
    return parent;
  }

  private static void countRequests(Node node) {
    for (Node next : node.below) {
      next.paths = (int) Math.min((long) next.paths + node.paths, Integer.MAX_VALUE);
    }
    if (node.future instanceof TaskState<?> task) {
      boolean isRoot = node.parent == null;
      CancelRequests level = isRoot ? task.requests() : task.requests().outermost();
      level.add(isRoot ? 0 : node.paths);
      level.undelivered |= !node.accepted || (node.paths > 1 && !node.reachesTask);
    }
  }

  private static void breakCycle(Node node) {
    if (!node.brokeCycle) {
      node.brokeCycle = true;
      TaskState<?> task = (TaskState<?>) requireNonNull(node.future);
      task.forceCancellation();
      Diagnostics.reportCycle(task);
    }
  }

  /** A task or a gather that the search has reached. */
  private static final class Node {
    /** Null for the root above a list of futures. */
    final @Nullable FutureState<?> future;

    final @Nullable Node parent;

    /** This node or the nearest above it that is a task. Every cycle has one. */
    final @Nullable Node nearestTask;

    final Iterator<? extends Awaitable<?>> unvisited;

    /** One for each edge to a task or a gather, except those that close a cycle. */
    final List<Node> below = new ArrayList<>(1);

    boolean isFinished;
    boolean brokeCycle;

    /** Whether something below it accepted the first request. */
    boolean accepted;

    /** Whether a task is below it, directly or through gathers. */
    boolean reachesTask;

    int paths;

    Node(
        @Nullable FutureState<?> future,
        @Nullable Node parent,
        List<? extends Awaitable<?>> awaited) {
      this.future = future;
      this.parent = parent;
      nearestTask = future instanceof TaskState ? this : parent == null ? null : parent.nearestTask;
      unvisited = awaited.iterator();
    }

    /** A task accepts any number of requests, and a promise only one. */
    boolean acceptsAgain() {
      return future instanceof TaskState || reachesTask;
    }
  }
}
