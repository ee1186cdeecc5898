package io.dueloop.recipes.microraft;

import io.dueloop.EventLoop;
import io.dueloop.net.Net;
import io.dueloop.task.Async;
import io.microraft.RaftConfig;
import io.microraft.RaftNode;
import io.microraft.statemachine.StateMachine;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.util.List;
import java.util.Random;

/** Starts MicroRaft on the calling task's loop, where it runs until that loop closes. */
final class RaftNodes {
  private static final RaftConfig CONFIG =
      RaftConfig.newBuilder()
          .setLeaderHeartbeatPeriodSecs(1)
          .setLeaderHeartbeatTimeoutSecs(3)
          .build();

  private RaftNodes() {}

  /** The node has no store, so it forgets its log and its vote when the process ends. */
  static RaftNode start(
      Member self, List<Member> group, StateMachine state, Clock clock, Random random)
      throws Exception {
    RaftNode node =
        RaftNode.newBuilder()
            .setGroupId("group")
            .setLocalEndpoint(self)
            .setInitialGroupMembers(List.copyOf(group))
            .setConfig(CONFIG)
            .setStateMachine(state)
            .setExecutor(new LoopExecutor(EventLoop.current()))
            .setTransport(new ConnectionTransport())
            .setClock(clock)
            .setRandom(random)
            .build();
    Net.listen(
        new InetSocketAddress(self.port()), peer -> ConnectionTransport.receiveAll(peer, node));
    Async.await(node.start());
    return node;
  }
}
