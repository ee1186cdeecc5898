package io.dueloop.simulations.zookeeper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.zookeeper.CreateMode.PERSISTENT;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.dueloop.simulations.zookeeper.Registers.State;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Id;
import org.apache.zookeeper.data.Stat;
import org.slf4j.LoggerFactory;

/** A session of ZooKeeper's own client, which is replaced when it expires. Its methods block. */
final class Session {
  private static final int TIMEOUT_MILLIS = 3_000;

  /** ZooKeeper asks whether the list contains null, at which one of {@code List.of} throws. */
  private static final List<ACL> OPEN_TO_ALL =
      Collections.singletonList(new ACL(ZooDefs.Perms.ALL, new Id("world", "anyone")));

  static {
    // The client would print a stack trace for each connection that it loses.
    if (LoggerFactory.getLogger("org.apache.zookeeper") instanceof Logger logback) {
      logback.setLevel(Level.OFF);
    }
  }

  private final String servers;
  private final Semaphore changes = new Semaphore(0);
  private ZooKeeper zooKeeper;

  Session(List<String> hosts) throws IOException {
    servers = String.join(",", hosts.stream().map(h -> h + ":" + Server.CLIENT_PORT).toList());
    zooKeeper = open(servers, changes);
  }

  private static ZooKeeper open(String servers, Semaphore changes) throws IOException {
    return new ZooKeeper(servers, TIMEOUT_MILLIS, event -> changes.release());
  }

  /** Whether it is connected, after at most a second. */
  boolean awaitConnection() throws IOException, InterruptedException {
    if (!zooKeeper.getState().isAlive()) {
      zooKeeper = open(servers, changes);
    }
    changes.drainPermits();
    return zooKeeper.getState().isConnected()
        || (changes.tryAcquire(1, TimeUnit.SECONDS) && zooKeeper.getState().isConnected());
  }

  /** Returns the new version, or {@link Registers#BAD_VERSION}. */
  Object write(Registers.Write write) throws KeeperException, InterruptedException {
    try {
      return zooKeeper
          .setData(write.path(), write.data().getBytes(UTF_8), write.ifVersion())
          .getVersion();
    } catch (KeeperException.BadVersionException refused) {
      return Registers.BAD_VERSION;
    }
  }

  State read(String path) throws KeeperException, InterruptedException {
    Stat stat = new Stat();
    byte[] data = zooKeeper.getData(path, false, stat);
    return new State(new String(data, UTF_8), stat.getVersion());
  }

  List<String> children(String path) throws KeeperException, InterruptedException {
    return zooKeeper.getChildren(path, false);
  }

  /** Sends all the requests at once, and tells of each znode that is then known to exist. */
  void create(List<String> paths, Consumer<String> created) throws InterruptedException {
    Semaphore answers = new Semaphore(0);
    for (String path : paths) {
      zooKeeper.create(
          path,
          new byte[0],
          OPEN_TO_ALL,
          PERSISTENT,
          (code, asked, context, name) -> {
            if (Code.get(code) == Code.OK || Code.get(code) == Code.NODEEXISTS) {
              created.accept(path);
            }
            answers.release();
          },
          null);
    }
    answers.acquire(paths.size());
  }

  void sync() throws KeeperException, InterruptedException {
    BlockingQueue<Code> answer = new ArrayBlockingQueue<>(1);
    zooKeeper.sync("/", (code, path, context) -> answer.add(Code.get(code)), null);
    Code code = answer.take();
    if (code != Code.OK) {
      throw KeeperException.create(code);
    }
  }

  void close() throws InterruptedException {
    zooKeeper.close();
  }
}
