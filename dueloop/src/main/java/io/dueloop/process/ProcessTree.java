package io.dueloop.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dueloop.internal.util.Log;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** A child and the descendants that were seen under it. Any thread may use it; its calls block. */
final class ProcessTree {
  private final Process child;

  /** Parents come before their children. A handle never signals a process that took over its id. */
  private final Set<ProcessHandle> descendants = new CopyOnWriteArraySet<>();

  ProcessTree(Process child) {
    this.child = child;
  }

  /**
   * Signals them all, parents first, so that a shell does not go on to its next command. It goes
   * through handles, since {@link Process#destroy} also closes the streams, and can block on stdin.
   */
  void signal(boolean force) {
    List<ProcessHandle> known = List.copyOf(descendants);
    Set<ProcessHandle> found = new LinkedHashSet<>();
    if (child.isAlive()) {
      found.addAll(descendantsOf(child.toHandle()));
    }
    for (ProcessHandle descendant : known) {
      if (!found.contains(descendant) && isRunning(descendant)) {
        found.addAll(descendantsOf(descendant)); // Its parent has ended meanwhile.
      }
    }
    descendants.addAll(found);
    signal(child.toHandle(), force);
    descendants.forEach(descendant -> signal(descendant, force));
  }

  private static void signal(ProcessHandle process, boolean force) {
    if (force) {
      process.destroyForcibly();
    } else {
      process.destroy();
    }
  }

  /**
   * It reads the table of all processes. Many threads that did so at once would starve the loops.
   */
  private static synchronized List<ProcessHandle> descendantsOf(ProcessHandle process) {
    try {
      return process.descendants().toList();
    } catch (RuntimeException cannotList) {
      // As when descriptors have run out. Those that are known must still be ended.
      Log.errorSafely(
          "The descendants of process " + process.pid() + " cannot be listed", cannotList);
      return List.of();
    }
  }

  /** Whether the child has been reaped, and no descendant runs. */
  boolean hasEnded() {
    return !child.isAlive() && descendants.stream().noneMatch(ProcessTree::isRunning);
  }

  /**
   * The JDK counts a zombie as alive. In a container whose first process reaps no orphans, that is
   * for ever, so Linux is asked for the state, which follows the name in brackets.
   */
  private static boolean isRunning(ProcessHandle process) {
    if (!process.isAlive()) {
      return false;
    }
    try (FileInputStream file = new FileInputStream("/proc/" + process.pid() + "/stat")) {
      String stat = new String(file.readAllBytes(), ISO_8859_1);
      return !stat.startsWith(") Z", stat.lastIndexOf(')'));
    } catch (IOException noSuchFile) {
      return process.isAlive();
    }
  }
}
