package io.dueloop.sim.internal.run;

/**
 * Whose code is running, and when, for a class that is given no host.
 *
 * @param host empty outside a host's code
 * @param nanos the run's time, or -1 outside a simulation
 * @param isDead whether its process has crashed, so that nothing it does counts
 */
public record Caller(String host, long nanos, boolean isDead) {
  private static final Caller OUTSIDE = new Caller("", -1, false);

  /** From any thread: the caller is busy with work that has a bound, and has not blocked. */
  public static void showProgress() {
    Run run = SimThread.runOfCaller();
    if (run != null) {
      run.thread.showProgress();
    }
  }

  /** From any thread. */
  public static Caller current() {
    Run run = SimThread.runOfCaller();
    if (run == null) {
      return OUTSIDE;
    }
    HostProcess process = run.thread.running();
    return new Caller(
        process == null ? "" : process.host.name(), run.events.now(), run.isCallerDead());
  }
}
