package io.dueloop.simulations.zookeeper;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DSYNC;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;

/**
 * The start script of one server. It only configures ZooKeeper: short ticks, and small logs that
 * roll often, so that a few seconds see what a real ensemble sees in months.
 */
final class Server {
  static final int COUNT = 3;
  static final int CLIENT_PORT = 2181;
  static final String SNAPSHOTS = "/data/version-2";

  private Server() {}

  static String name(int id) {
    return "zk" + id;
  }

  /** Takes the server's id, and the number of transactions between two snapshots. */
  public static void main(String[] args) throws Exception {
    ServerLog.install();
    System.setProperty("zookeeper.snapCount", args[1]);
    System.setProperty("zookeeper.forceSync", "yes");
    System.setProperty("zookeeper.preAllocSize", "8");
    System.setProperty("zookeeper.fastleader.maxNotificationInterval", "800");
    System.setProperty("zookeeper.cnxTimeout", "1000");
    System.setProperty("zookeeper.admin.enableServer", "false");
    System.setProperty("zookeeper.jmx.log4j.disable", "true");
    System.setProperty("zookeeper.nio.numSelectorThreads", "1");
    System.setProperty("zookeeper.nio.numWorkerThreads", "1");
    System.setProperty("zookeeper.nio.directBufferBytes", "0");

    QuorumPeerConfig config = new QuorumPeerConfig();
    config.parseProperties(settings(args[0]));
    try {
      new QuorumPeerMain().runFromConfig(config);
    } catch (RuntimeException refusal) {
      if (!(refusal.getCause() instanceof IOException unreadable)) {
        throw refusal;
      }
      // ZooKeeper leaves a torn log to its administrator, so another boot would be of no use.
      System.out.println("stays down, since it cannot load its data: " + unreadable);
      System.exit(0);
    }
  }

  private static Properties settings(String id) throws IOException {
    Path data = Files.createDirectories(Path.of("/data"));
    if (!Files.exists(data.resolve("myid"))) {
      Files.writeString(data.resolve("myid"), id, CREATE, DSYNC);
    }
    Properties settings = new Properties();
    settings.setProperty("dataDir", data.toString());
    settings.setProperty("clientPort", Integer.toString(CLIENT_PORT));
    settings.setProperty("tickTime", "250");
    settings.setProperty("initLimit", "4");
    settings.setProperty("syncLimit", "2");
    settings.setProperty("maxSessionTimeout", "60000");
    settings.setProperty(
        "metricsProvider.className", "org.apache.zookeeper.metrics.impl.NullMetricsProvider");
    for (int peer = 1; peer <= COUNT; peer++) {
      settings.setProperty("server." + peer, name(peer) + ":2888:3888");
    }
    return settings;
  }
}
