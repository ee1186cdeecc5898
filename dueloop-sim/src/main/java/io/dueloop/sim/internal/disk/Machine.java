package io.dueloop.sim.internal.disk;

import java.util.function.Supplier;

/** What a disk needs to know of the host that it is in. */
public interface Machine {
  /** Whose code is calling the disk. */
  enum Caller {
    /** The process that is up on this host. */
    OWNER,
    /** The set-up, a claim, or the process of another host. */
    VISITOR,
    /** A process of any host that has crashed, or whose run has its verdict. */
    DEAD
  }

  String name();

  /** Throws if the caller is no part of the run. */
  Caller caller();

  /** The host's wall clock, in milliseconds since the epoch. */
  long wallMillis();

  /**
   * The owner is about to change or force the disk. If it crashes instead, this does not return,
   * and throws an Error once the run is over.
   */
  void beforeDiskCall();

  /**
   * Has a call of the owner take its time, and returns whether that is any. As {@link
   * #beforeDiskCall}, it may never return.
   *
   * @param call for the events, such as "force /log"
   */
  boolean awaitDevice(Supplier<String> call);

  /** Whether the owner's code runs on the agent's threads, which sleep while others go on. */
  boolean hasThreads();

  /** With the agent, has a force of the owner take the short time that it does on a sound disk. */
  void awaitForce();

  /** The caller is about to use a channel, which is where an interrupt may reach it. */
  void beforeChannelCall();
}
