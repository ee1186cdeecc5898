package io.dueloop.sim.internal.run;

import io.dueloop.sim.internal.disk.Machine;
import java.util.function.Supplier;

/** A host as its disk sees it. */
record HostMachine(Host host) implements Machine {
  @Override
  public String name() {
    return host.name();
  }

  @Override
  public Caller caller() {
    Run run = host.run;
    run.checkCaller("A host's disk");
    HostProcess running = run.thread.running();
    if (running == null || run.claims.areBeingChecked()) {
      return Caller.VISITOR;
    }
    if (running.isFrozen()) {
      return Caller.DEAD;
    }
    return running.host == host ? Caller.OWNER : Caller.VISITOR;
  }

  @Override
  public long wallMillis() {
    return host.time.wallMillis();
  }

  @Override
  public void beforeDiskCall() {
    host.beforeDiskCall();
  }

  @Override
  public boolean awaitDevice(Supplier<String> call) {
    return host.slowDisk.await(call);
  }

  @Override
  public boolean hasThreads() {
    return Agent.isInstalled();
  }

  @Override
  public void awaitForce() {
    host.slowDisk.awaitForce();
  }

  @Override
  public void beforeChannelCall() {
    HostProcess running = host.run.thread.running();
    if (running != null) {
      running.blockingCalls.beforeChannelCall();
    }
  }
}
