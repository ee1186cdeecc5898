package io.dueloop.agent.internal.hook;

import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.vm.Continuation;
import org.jspecify.annotations.Nullable;

/**
 * A simulated thread. It runs on a virtual thread, the <em>runner</em>, whose scheduler it is, and
 * so only when the simulation mounts it.
 *
 * <p>A program's platform thread is never really started. It is a <em>mask</em>: a hidden runner
 * calls its {@code run}, and rewritten code that asks for the current thread gets the mask. So
 * subclasses, names and thread locals work unchanged. A program's virtual thread is its own runner.
 */
public final class Strand implements Executor {
  /** Unwinds a thread whose run is over. */
  static final class Death extends Error {
    private static final long serialVersionUID = 1;

    Death() {
      super("The simulation's run is over.", null, false, false);
    }
  }

  public final Guest guest;
  public final long id;

  /** What the program takes for this thread. */
  public final Thread visible;

  public final Thread runner;

  /** If it is the thread of a loop or of one of its tasks, the former. */
  public @Nullable Strand loop;

  /** Kept by the simulation: how often in a row it has given way without blocking. */
  public int spins;

  /** Whether it last stopped only because the seed had it give way. */
  public boolean preempted;

  /** Whether its next turn goes on counting {@link #work} from where its last one stopped. */
  public boolean keepsWork;

  /** Whether the thread that it is starting is a task's. */
  boolean startsTask;

  private @Nullable Runnable continuation;
  private boolean dying;

  /** Whether the body of a mask has returned. Its runner then still wakes those who join it. */
  boolean ended;

  /** Above zero while it does what happens once in a JVM, for which it has the real machine. */
  int outside;

  /** Put aside meanwhile, so that the JDK finds none of a process's providers and runs it there. */
  private @Nullable Object contextLoader;

  /** Above zero while it initializes a class of the program. */
  int initializing;

  /** How much it has done since it was mounted, by the measure of {@link Preemption}. */
  int work;

  /** The monitor that it is kept from: see {@link MonitorHooks#entering}. */
  @Nullable Object deniedMonitor;

  /** See {@link IdleLoops}. */
  int idleTurns;

  /** See {@link MonitorHooks}. */
  volatile boolean signalled;

  /** For a mask. */
  Strand(Guest guest, Thread mask, Runnable body) {
    this.guest = guest;
    id = guest.newThreadId();
    visible = mask;
    runner = Internals.newVirtualThread(this, mask.getName(), body);
  }

  /** For a virtual thread of the program. */
  Strand(Guest guest, Thread virtual) {
    this.guest = guest;
    id = guest.newThreadId();
    visible = virtual;
    runner = virtual;
    Internals.setScheduler(virtual, this);
  }

  /** The one that is running, even if it is outside the simulation for now. */
  public static @Nullable Strand current() {
    return ofRunner(Thread.currentThread());
  }

  static @Nullable Strand ofRunner(Thread thread) {
    return Internals.schedulerOf(thread) instanceof Strand strand ? strand : null;
  }

  static @Nullable Strand ofMask(@Nullable Thread thread) {
    return thread != null && Internals.linkOf(thread) instanceof Strand strand ? strand : null;
  }

  @Override
  public void execute(Runnable next) {
    continuation = next;
    guest.ready(this);
  }

  public boolean isReady() {
    return continuation != null;
  }

  /** On the simulation's thread: runs it until it stops, if it is ready. */
  public void mount() {
    Runnable next = continuation;
    continuation = null;
    if (next != null) {
      MonitorHooks.forgetSignal(this);
      work = keepsWork ? work + Preemption.SIGN_OF_SPINNING : 0;
      keepsWork = false;
      preempted = false;
      next.run();
    }
  }

  /** From now on, whatever would block it throws an error that no {@code catch} can keep. */
  public void doom() {
    dying = true;
  }

  public boolean isInitializing() {
    return initializing > 0;
  }

  public boolean isDying() {
    return dying;
  }

  /**
   * On its own thread, whose boot has just ended: waits for the end of the run, and never returns.
   * Where it is pinned it cannot wait, and unwinds at once.
   */
  public void holdUntilDoomed() {
    while (true) {
      dieIfDoomed();
      Thread.interrupted();
      LockSupport.park();
    }
  }

  /** On its own thread: waits, whatever interrupts come. Returns false where it is pinned. */
  public boolean sleep(long nanos) {
    if (outside > 0 || initializing > 0) {
      return false;
    }
    boolean interrupted = false;
    long end = guest.nanoTime() + nanos;
    for (long left = nanos; left > 0; left = end - guest.nanoTime()) {
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(left);
    }
    LockSupport.unpark(runner); // It may have used up a permit that was meant for a later wait.
    if (interrupted) {
      runner.interrupt();
    }
    return true;
  }

  void dieIfDoomed() {
    if (dying && outside == 0) {
      throw new Death();
    }
  }

  /**
   * It is pinned meanwhile. So it waits for a lock of a real thread as a real thread would, and no
   * event can tell that it did.
   */
  public void goOutside() {
    if (outside++ == 0) {
      Continuation.pin();
      contextLoader = Internals.swapContextLoader(visible, ClassLoader.getSystemClassLoader());
    }
  }

  public void comeBack() {
    if (--outside == 0) {
      Internals.swapContextLoader(visible, contextLoader);
      contextLoader = null;
      Continuation.unpin();
    }
  }
}
