package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.Strand;
import io.dueloop.sim.internal.run.Agent;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The thread of a loop on an ordinary host. Between two steps of the loop, it waits to be called.
 */
final class LoopStrand extends Thread implements Agent.LoopThread {
  private final BootThreads threads;
  private @Nullable Strand strand;
  private @Nullable Runnable step;
  private @Nullable Runnable afterStep;
  private boolean called;

  LoopStrand(BootThreads threads, String name) {
    super(null, null, name, 0, false);
    this.threads = threads;
    setDaemon(false);
    setUncaughtExceptionHandler((thread, error) -> threads.fail("A loop's thread died", error));
  }

  @Override
  public void call(Runnable next, Runnable then) {
    step = next;
    afterStep = then;
    called = true;
    Strand own = strand;
    if (own == null) {
      own = threads.start(this);
      strand = own;
    } else {
      LockSupport.unpark(own.runner);
    }
    called = false;
    threads.step(own);
  }

  /** On the simulation's thread, whenever this one has stopped. */
  void stopped() {
    Runnable then = afterStep;
    if (step == null && then != null) {
      afterStep = null;
      then.run();
    }
  }

  boolean isCalled() {
    return called;
  }

  @Override
  public boolean isBusy() {
    return afterStep != null;
  }

  @Override
  public void run() {
    while (true) {
      if (step != null) {
        step.run();
        step = null;
      }
      Thread.interrupted();
      LockSupport.park();
    }
  }
}
