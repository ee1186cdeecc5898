package io.dueloop.sim;

import io.dueloop.internal.util.Require;
import io.dueloop.sim.internal.run.Host;
import io.dueloop.sim.internal.run.Run;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Random;

/** A host as users hold it. It checks that the caller belongs to the host's run. */
final class HostHandle implements SimHost {
  private final Run run;
  final Host host;

  /** Declares the host. It boots in a later event, so {@code main} gets a finished handle. */
  HostHandle(Run run, String name, Simulation.Program main, boolean isClient) {
    Require.given(name, "name");
    Require.given(main, "main");
    this.run = run;
    host = run.declare(name, () -> main.run(this), isClient);
  }

  @Override
  public String name() {
    return host.name();
  }

  @Override
  public InetSocketAddress address(int port) {
    return host.address(port);
  }

  @Override
  public boolean isUp() {
    return open("isUp").isUp();
  }

  @Override
  public int boots() {
    return open("boots").boots();
  }

  @Override
  public void exit() {
    open("exit").exit();
  }

  @Override
  public boolean buggify(String site) {
    return open("buggify").buggify(Require.given(site, "site"));
  }

  @Override
  public Path disk() {
    return open("disk").disk();
  }

  @Override
  public void mountDirsync() {
    open("mountDirsync").mountDirsync();
  }

  @Override
  public Clock clock() {
    return open("clock").wallClock();
  }

  @Override
  public Random random() {
    return open("random").random();
  }

  @Override
  public void note(String text) {
    open("note").note(Require.given(text, "text"));
  }

  private Host open(String method) {
    run.checkCaller(method);
    return host;
  }

  @Override
  public String toString() {
    return host.toString();
  }
}
