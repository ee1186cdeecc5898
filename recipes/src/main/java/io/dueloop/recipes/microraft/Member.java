package io.dueloop.recipes.microraft;

import io.microraft.RaftEndpoint;
import java.io.Serializable;

/**
 * Where a node listens. MicroRaft keeps these in hash maps and sends in their order, so the hash
 * code must come from the value: with {@code Object}'s, no run would repeat.
 */
record Member(String host, int port) implements RaftEndpoint, Serializable {
  @Override
  public String getId() {
    return host + ":" + port;
  }
}
