package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.Guest;
import io.dueloop.agent.internal.hook.GuestDisk;
import io.dueloop.agent.internal.hook.Preemption;
import io.dueloop.agent.internal.hook.RealFiles;
import io.dueloop.sim.internal.events.Draws;
import io.dueloop.sim.internal.events.Event;
import io.dueloop.sim.internal.events.LogEntry;
import io.dueloop.sim.internal.net.SocketStack;
import io.dueloop.sim.internal.run.Boot;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.channels.NetworkChannel;
import java.nio.channels.spi.SelectorProvider;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives the hooks a boot's clocks, randomness, network and disk, which they cannot see themselves.
 */
abstract class BootMachine extends Guest {
  /** Some programs take a {@code nanoTime} near zero for none, or for long ago. */
  private static final long UPTIME_NANOS = TimeUnit.DAYS.toNanos(1);

  final Boot boot;
  private final boolean echoes = Boolean.getBoolean("dueloop.sim.echo");
  private final Map<String, Draws> sequences = new HashMap<>();

  BootMachine(Boot boot) {
    this.boot = boot;
    RealFiles.addClassPathOf(Thread.currentThread().getContextClassLoader());
    boot.sockets().allowBlocking(new SocketCallers(boot.clock()));
  }

  @Override
  public final Future<?> schedule(Runnable action, long nanos) {
    Event timer = boot.afterOnOwnClock(nanos, action);
    return new FutureTask<>(action, null) {
      @Override
      protected void done() {
        boot.cancel(timer);
      }
    };
  }

  @Override
  public final boolean isOver() {
    return boot.isOver();
  }

  @Override
  public final long nanoTime() {
    return UPTIME_NANOS + boot.clock().nanos();
  }

  @Override
  public final Instant instant() {
    return boot.clock().instant();
  }

  @Override
  public final long draw(String purpose) {
    return sequences.computeIfAbsent(purpose, boot::draws).next();
  }

  @Override
  public final SelectorProvider sockets() {
    return boot.sockets();
  }

  @Override
  public final void makePlain(NetworkChannel channel) {
    SocketStack.makePlain(channel);
  }

  @Override
  public final InetAddress resolve(String name) throws UnknownHostException {
    return boot.resolve(name);
  }

  @Override
  public final @Nullable String nameOf(InetAddress address) {
    return boot.nameOf(address);
  }

  @Override
  public final InetAddress localHost() {
    return boot.address();
  }

  @Override
  public final GuestDisk disk() {
    return new BootDisk(boot);
  }

  @Override
  public final void log(String verb, String text) {
    boot.log(verb, text);
  }

  @Override
  public final OutputStream openOutput() {
    return boot.openOutput(echoes ? BootMachine::echo : null);
  }

  private static void echo(LogEntry line) {
    Preemption.goOutside();
    try {
      System.out.println(line);
    } finally {
      Preemption.comeBack();
    }
  }

  @Override
  public final void fail(String what, Throwable cause) {
    boot.fail(what + " on " + boot, cause);
  }

  final void mainThrew(Throwable error) {
    boot.fail("The main of " + boot + " threw", error);
  }
}
