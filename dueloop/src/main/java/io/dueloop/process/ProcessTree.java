package io.dueloop.process;

import io.dueloop.internal.util.Log;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** A child and the descendants that were seen under it. Any thread may use it; its calls block. */
final class ProcessTree {
  private final Process child;
  private final Launch launch;

  /** Parents come before their children. A handle never signals a process that took over its id. */
  private final Set<ProcessHandle> descendants = new CopyOnWriteArraySet<>();

  ProcessTree(Launch launch) {
    child = launch.process();
    this.launch = launch;
  }

  /** Adds the present descendants of all that are known. */
  void findDescendants() {
    Set<ProcessHandle> found = new LinkedHashSet<>();
    if (child.isAlive()) {
      found.addAll(descendantsOf(child.toHandle()));
    }
    for (ProcessHandle descendant : descendants) {
      if (!found.contains(descendant) && isRunning(descendant)) {
        found.addAll(descendantsOf(descendant)); // Its parent has ended meanwhile.
      }
    }
    descendants.addAll(found);
  }

  /** Adds the descendants whose parents have exited, as far as they can write to the pipes. */
  void findOrphans() {
    List<String> pipes = launch.pipeNames();
    if (!pipes.isEmpty()) {
      descendants.addAll(writersTo(pipes));
    }
  }

  /**
   * It leaves out a daemon, which has a process group of its own and may serve others, and this
   * JVM's children, each of which has all of our descriptors for a moment as it starts.
   */
  private static synchronized List<ProcessHandle> writersTo(List<String> pipes) {
    List<ProcessHandle> writers = new ArrayList<>();
    ProcFs.Status self = ProcFs.status(ProcFs.SELF);
    for (int pid : ProcFs.processes()) {
      ProcFs.Status status = ProcFs.status(pid);
      if (self != null
          && status != null
          && status.group() == self.group()
          && status.parent() != ProcFs.SELF
          && pid != ProcFs.SELF) {
        ProcessHandle.of(pid).filter(process -> writesTo(pid, pipes)).ifPresent(writers::add);
      }
    }
    return writers;
  }

  private static boolean writesTo(long pid, List<String> pipes) {
    return ProcFs.descriptors(pid).stream()
        .anyMatch(fd -> pipes.contains(ProcFs.target(pid, fd)) && ProcFs.isWritable(pid, fd));
  }

  /**
   * Signals them all, parents first, so that a shell does not go on to its next command. It goes
   * through handles, since {@link Process#destroy} also closes the streams, and can block on stdin.
   */
  void signal(boolean force) {
    findDescendants();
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

  /** Whether the child has been reaped, and no known descendant runs. */
  boolean hasEnded() {
    return !child.isAlive() && descendants.stream().noneMatch(ProcessTree::isRunning);
  }

  /**
   * The JDK counts a zombie as alive. In a container whose first process reaps no orphans, that is
   * for ever, so Linux is asked.
   */
  private static boolean isRunning(ProcessHandle process) {
    if (!process.isAlive()) {
      return false;
    }
    ProcFs.Status status = ProcFs.status(process.pid());
    return status == null ? process.isAlive() : !status.hasEnded();
  }
}
