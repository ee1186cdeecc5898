package io.dueloop.task;

import io.dueloop.EventLoop;
import io.dueloop.internal.CallSite;
import io.dueloop.internal.Frames;
import io.dueloop.internal.Log;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The live tasks of a loop: what each awaits, and where. Any thread may take a dump, even while the
 * loop is blocked. The loop goes on meanwhile, so the entries may be of slightly different moments.
 * {@link #toString} prints the tree of who spawned whom.
 */
public final class TaskDump {
  /** One task. Dueloop implements this interface and may add methods to it. */
  public sealed interface Entry permits Line {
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
      List.of(Fiber.class.getName(), CarriedStrand.class.getName(), ParkedStrand.class.getName());

  private final List<Line> lines = new ArrayList<>();
  private final List<Line> roots = new ArrayList<>();

  private TaskDump(List<Fiber<?>> fibers) {
    Map<Long, Line> byId = new HashMap<>();
    for (Fiber<?> fiber : fibers) {
      Line line = new Line(fiber);
      Line parent = byId.get(fiber.parentId);
      (parent == null ? roots : parent.children).add(line);
      line.depth = parent == null ? 0 : parent.depth + 1;
      byId.put(fiber.id, line);
      lines.add(line);
    }
  }

  /** Takes a dump. It reads the stack of every task, at some microseconds each. */
  public static TaskDump of(EventLoop loop) {
    return new TaskDump(Tasks.of(loop).live.snapshot());
  }

  static Entry entryOf(Fiber<?> fiber) {
    return new Line(fiber);
  }

  /** Every live task, oldest first. */
  public List<Entry> tasks() {
    return Collections.unmodifiableList(lines);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    text.append(lines.size()).append(lines.size() == 1 ? " live task" : " live tasks");
    Deque<Line> left = new ArrayDeque<>(roots);
    while (!left.isEmpty()) {
      Line line = left.pop();
      String indent = "\n" + "  ".repeat(Math.min(line.depth, DEEPEST_INDENT));
      text.append(indent).append(line);
      line.stack.forEach(frame -> text.append(indent).append("    at ").append(frame));
      for (int i = line.children.size() - 1; i >= 0; i--) {
        left.push(line.children.get(i));
      }
    }
    return text.toString();
  }

  private static final class Line implements Entry {
    private final String name;
    private final String awaiting;
    private final List<StackTraceElement> stack;
    private final @Nullable CallSite site;
    private final List<Line> children = new ArrayList<>();
    private int depth;

    Line(Fiber<?> fiber) {
      name = fiber.name();
      site = fiber.site();
      Cell<?> awaited = fiber.awaited;
      StackTraceElement[] frames = fiber.strand.thread.getStackTrace();
      boolean running = fiber.tasks().running == fiber;
      int call = running ? -1 : entryIntoOurCode(frames);
      stack = Frames.withoutOurs(Arrays.copyOfRange(frames, call + 1, frames.length));
      if (running) {
        awaiting = "nothing: it is running";
      } else if (awaited == null || awaited.isDone()) {
        awaiting = "its turn";
      } else {
        boolean plainPromise = awaited.getClass() == Cell.class && call >= 0;
        awaiting = plainPromise ? shortName(frames[call]) : awaited.describe();
      }
    }

    /** The index of the frame of ours that the suspended task's own code called, or -1. */
    private static int entryIntoOurCode(StackTraceElement[] frames) {
      int index = 0;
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

    /**
     * Whether a frame of ours only starts a task's body. If the body is a method reference such as
     * {@code queue::take}, the stack has no frame of the user's between the two kinds:
     *
     * <pre>
     * at AsyncQueue.take     the call that waits
     * at Fiber.runBody       starts the body
     * at CarriedStrand.run   starts the body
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
