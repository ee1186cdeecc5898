package io.dueloop.agent.internal.rewrite;

/**
 * What {@link PreemptionPoints} calls. These go with kinds of instruction, and not with members.
 */
final class ProgramHandlers {
  final Handler callingNativeMethod = Handler.named("NativeHooks.callingNativeMethod");
  final Handler point = Handler.named("Preemption.point");
  final Handler count = Handler.named("Preemption.count");
  final Handler countSpin = Handler.named("Preemption.countSpin");
  final Handler idleTurn = Handler.named("IdleLoops.turn");
  final Handler entering = Handler.named("MonitorHooks.entering");
  final Handler dieIfDoomed = Handler.named("ParkHooks.dieIfDoomed");
}
