package io.dueloop.internal.job;

/** A callback that remembers where it was scheduled. Being a wrapper, it is free when not used. */
public final class WithCallSite implements Job {
  private final Runnable callback;
  private final CallSite site = new CallSite();

  public WithCallSite(Runnable callback) {
    this.callback = callback;
  }

  @Override
  public void run() {
    callback.run();
  }

  @Override
  public Runnable inner() {
    return callback;
  }

  @Override
  public CallSite site() {
    return site;
  }

  @Override
  public boolean isHandOff() {
    return true;
  }

  @Override
  public boolean isInternal() {
    return InternalCallback.is(callback);
  }
}
