package io.dueloop.examples.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.examples.CommandLine;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.Resolver;
import io.dueloop.net.Server;
import io.dueloop.task.Async;
import io.dueloop.task.Awaitable;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One process of the store. Peers reach it by UDP, and clients by TCP on the same port.
 *
 * <p>A member whose disk fails or fills up exits with status 1, and may be started again. One that
 * finds a file damaged or missing exits too, and must stay out. The command takes an empty folder
 * for a new member's, so never start a wiped member again.
 */
final class RaftServer {
  /** So that an entry fits in one packet. */
  static final int LONGEST_REQUEST = 1_000;

  private RaftServer() {}

  public static void main(String[] args) {
    String usage = "raft FOLDER PORT OTHER_PORT,OTHER_PORT...";
    CommandLine.require(args.length == 3, usage);
    InetSocketAddress own = new InetSocketAddress("127.0.0.1", CommandLine.port(args[1], usage));
    // A saved vote is a place in this list, so its order must not depend on that of the arguments.
    List<InetSocketAddress> members = onLoopback(args[1] + "," + args[2], usage);
    CommandLine.run(
        () -> {
          Path folder = Files.createDirectories(Path.of(args[0]).toAbsolutePath());
          Ballot.forceNames(folder.resolve(".."));
          format(folder);
          serve(
              members.indexOf(own),
              members,
              name -> List.of(InetAddress.getAllByName(name)),
              folder,
              new Random(),
              System.out::println,
              node -> System.out.println("Listening on 127.0.0.1:" + own.getPort()));
        });
  }

  /** The addresses for a list of ports with commas, in ascending order. */
  static List<InetSocketAddress> onLoopback(String ports, String usage) {
    List<Integer> numbers =
        Stream.of(ports.split(",", -1))
            .map(port -> CommandLine.port(port, usage))
            .sorted()
            .toList();
    CommandLine.require(
        numbers.get(0) > 0 && Set.copyOf(numbers).size() == numbers.size(),
        usage + ", where the ports differ and none is 0");
    return numbers.stream().map(port -> new InetSocketAddress("127.0.0.1", port)).toList();
  }

  /**
   * Makes the files of a member that has never run, unless the folder has some. {@link #serve}
   * never does, since it would take a disk that was wiped for a new member's.
   */
  static void format(Path folder) throws IOException {
    if (!Ballot.isIn(folder) && !Log.hasRecordsIn(folder)) {
      Log.create(folder);
      Ballot.write(folder, 0, Ballot.NOBODY);
    }
    if (Ballot.isIn(folder)) {
      Ballot.migrate(folder);
    }
  }

  /**
   * Runs member number {@code self} until the task is cancelled or the disk fails.
   *
   * @throws DataLostException before it has sent anything, if its files are missing or damaged
   */
  static void serve(
      int self,
      List<InetSocketAddress> members,
      Resolver resolver,
      Path folder,
      Random random,
      Consumer<String> notes,
      Consumer<RaftNode> onStart)
      throws Exception {
    try (Peers peers = new Peers(self, members, resolver);
        Log log = new Log(folder, notes)) {
      RaftNode node = new RaftNode(peers, new Ballot(folder), log, random, notes);
      try (Server clients = Net.listen(peers.ownAddress(), client -> converse(node, client))) {
        onStart.accept(node);
        Task<?> lookUps = Async.spawn(peers::followNames);
        try {
          node.runForever();
        } finally {
          lookUps.cancel();
        }
      }
    }
  }

  private static void converse(RaftNode node, Connection client) throws Exception {
    try {
      // Not readLine, which would take half a request at the end of the stream for a whole one.
      for (byte[] line; (line = client.readUntil(new byte[] {'\n'})) != null; ) {
        client.write(answer(node, new String(line, UTF_8)) + "\n");
      }
    } catch (IOException gone) {
      // The client asks again, here or elsewhere.
    }
  }

  private static String answer(RaftNode node, String request) throws Exception {
    if (request.getBytes(UTF_8).length > LONGEST_REQUEST) {
      return "error A request may have " + LONGEST_REQUEST + " bytes at most.";
    } else if (Store.READ.matcher(request).matches()) {
      return awaitMajority(node.read(request.substring("get ".length())));
    } else if (Store.WRITE.matcher(request).matches()) {
      return awaitMajority(node.write(request));
    }
    return "error Send 'get KEY', 'SESSION NUMBER set KEY VALUE' or 'SESSION NUMBER incr KEY'.";
  }

  /** A leader that is cut off would otherwise hold its clients' connections for ever. */
  private static String awaitMajority(Awaitable<String> reply) throws Exception {
    return Async.timeoutOrElse(
        Duration.ofSeconds(2), () -> reply.await(), () -> RaftNode.NOT_LEADER);
  }
}
