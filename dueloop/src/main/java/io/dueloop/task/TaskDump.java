package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.internal.job.CallSite;
import io.dueloop.internal.job.CapturedContext;
import io.dueloop.internal.job.Frames;
import io.dueloop.internal.loop.Iteration;
import io.dueloop.internal.thread.TaskThread;
import io.dueloop.internal.util.Log;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The live tasks of a loop: what each awaits, and where. Any thread may take a dump, even while the
 * loop is blocked. The loop goes on meanwhile, so the entries may be of slightly different moments.
 * {@link #toString} prints the tree of who spawned whom.
 */
public final class TaskDump {
  /** One task. Dueloop implements this interface and may add methods to it. */
  public sealed interface Entry permits TaskEntry {
    /** As {@link Task#name}. */
    String name();

    /** What it waits for, in words: such as "task 'b'", "AsyncQueue.take" or "its turn". */
    String awaiting();

    /** Its stack, from the line of users' code that awaits. Empty before its first step. */
    List<StackTraceElement> stack();

    /** Where it was spawned. Empty outside debug mode. */
    List<StackTraceElement> spawnedAt();

    /** The live tasks that it spawned, oldest first. */
    List<Entry> children();
  }

  private static final int DEEPEST_INDENT = 20;

  private static final List<String> BODY_CALLERS =
      Stream.concat(
              Stream.of(TaskState.class, CapturedContext.Slot.class), TaskThread.KINDS.stream())
          .map(Class::getName)
          .toList();

  private final List<TaskEntry> entries = new ArrayList<>();
  private final List<TaskEntry> roots = new ArrayList<>();

  TaskDump(List<TaskState<?>> tasks) {
    Map<FutureState<?>, String> described = new HashMap<>();
    Map<Long, TaskEntry> byId = new HashMap<>();
    for (TaskState<?> task : tasks) {
      TaskEntry entry = new TaskEntry(task, described);
      TaskEntry parent = byId.get(task.parentId);
      (parent == null ? roots : parent.children).add(entry);
      entry.depth = parent == null ? 0 : parent.depth + 1;
      byId.put(task.id, entry);
      entries.add(entry);
    }
  }

  /** Takes a dump. It reads the stack of every task, at some microseconds each. */
  public static TaskDump of(EventLoop loop) {
    return new TaskDump(LoopTasks.of(loop).live.snapshot());
  }

  /** Every live task, oldest first. */
  public List<Entry> tasks() {
    return Collections.unmodifiableList(entries);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    text.append(entries.size()).append(entries.size() == 1 ? " live task" : " live tasks");
    Deque<TaskEntry> left = new ArrayDeque<>(roots);
    while (!left.isEmpty()) {
      TaskEntry entry = left.pop();
      String indent = "\n" + "  ".repeat(Math.min(entry.depth, DEEPEST_INDENT));
      text.append(indent).append(entry);
      entry.stack.forEach(frame -> text.append(indent).append("    at ").append(frame));
      for (int i = entry.children.size() - 1; i >= 0; i--) {
        left.push(entry.children.get(i));
      }
    }
    return text.toString();
  }

  private static final class TaskEntry implements Entry {
    private final String name;
    private final String awaiting;
    private final List<StackTraceElement> stack;
    private final @Nullable CallSite site;
    private final List<TaskEntry> children = new ArrayList<>();
    private int depth;

    /** {@code described} saves describing one large gather again for each task that awaits it. */
    TaskEntry(TaskState<?> task, Map<FutureState<?>, String> described) {
      name = task.name();
      site = task.site();
      FutureState<?> awaited = task.awaited;
      StackTraceElement[] frames = task.taskThread.thread().getStackTrace();
      boolean running = task.tasks().running() == task;
      int call = running ? -1 : entryIntoOurCode(frames);
      stack = Frames.withoutOurs(Arrays.copyOfRange(frames, call + 1, frames.length));
      if (running) {
        awaiting = "nothing: it is running, or is in a call that blocks the loop";
      } else if (awaited == null || awaited.isDone()) {
        awaiting = "its turn";
      } else if (!task.hasStarted()) {
        awaiting = "the input that starts it";
      } else {
        boolean plainPromise =
            (awaited.getClass() == FutureState.class || awaited.outlastsGrace()) && call >= 0;
        awaiting =
            plainPromise
                ? shortName(frames[call])
                : described.computeIfAbsent(awaited, FutureState::describe);
      }
    }

    /** The index of the frame of ours that the suspended task's own code called, or -1. */
    private static int entryIntoOurCode(StackTraceElement[] frames) {
      int index = endOfLoopsWork(frames);
      while (index < frames.length && !Frames.isOurs(frames[index].getClassName())) {
        index++;
      }
      while (index < frames.length && Frames.isOurs(frames[index].getClassName())) {
        index++;
      }
      while (index > 0 && callsTheBody(frames[index - 1])) {
        index--;
      }
      return index - 1;
    }

    /** A suspended task that holds the baton has other frames on top of those of its await. */
    private static int endOfLoopsWork(StackTraceElement[] frames) {
      for (int index = 0; index < frames.length; index++) {
        if (frames[index].getClassName().equals(Iteration.class.getName())) {
          return index;
        }
      }
      return 0;
    }

    /**
     * Whether a frame of ours only starts a task's body. If the body is a method reference such as
     * {@code queue::take}, the stack has no frame of the user's between the two kinds:
     *
     * <pre>
     * at AsyncQueue.take     the call that waits
     * at TaskState.runBody       starts the body
     * at CarriedTaskThread.run   starts the body
     * </pre>
     */
    private static boolean callsTheBody(StackTraceElement frame) {
      return BODY_CALLERS.contains(frame.getClassName())
          || frame.getClassName().contains("$$Lambda")
          || frame.getMethodName().startsWith("lambda$");
    }

    private static String shortName(StackTraceElement frame) {
      String type = frame.getClassName().substring(frame.getClassName().lastIndexOf('.') + 1);
      return frame.getMethodName().equals("await") && type.equals(Awaitable.class.getSimpleName())
          ? "a promise"
          : type + "." + frame.getMethodName();
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public String awaiting() {
      return awaiting;
    }

    @Override
    public List<StackTraceElement> stack() {
      return stack;
    }

    @Override
    public List<StackTraceElement> spawnedAt() {
      return CallSite.framesOf(site);
    }

    @Override
    public List<Entry> children() {
      return Collections.unmodifiableList(children);
    }

    @Override
    public String toString() {
      return "task " + Log.quote(name) + " waits for " + awaiting;
    }
  }
}
