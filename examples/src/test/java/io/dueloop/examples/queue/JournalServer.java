package io.dueloop.examples.queue;

import io.dueloop.net.Net;
import io.dueloop.sim.SimHost;
import io.dueloop.sync.AsyncLock;
import io.dueloop.task.Async;
import io.dueloop.task.ReturnWhen;
import io.dueloop.task.Task;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/**
 * Keeps the journal, and is the brokers' arbiter: it serves only the one that opened it last.
 *
 * <ul>
 *   <li>{@code open} begins an epoch, whose number is that of the records so far.
 *   <li>{@code read FROM} gives a page of records.
 *   <li>{@code append EPOCH RECORD} and {@code check EPOCH} are refused for an older epoch.
 * </ul>
 */
final class JournalServer {
  static final String NAME = "journal";

  /** The reply to every request, once the journal is damaged. */
  static final String DAMAGED = "damaged";

  private static final String OPEN = "open";
  private static final Duration DISK_PATIENCE = Duration.ofMillis(150);

  private final SimHost host;
  private final Journal journal;
  private final AsyncLock turn = new AsyncLock();

  private JournalServer(SimHost host, Journal journal) {
    this.host = host;
    this.journal = journal;
  }

  static void serve(SimHost host) throws IOException {
    Remote.Service service = request -> DAMAGED;
    try {
      service = new JournalServer(host, new Journal(host.disk()))::answerInTime;
    } catch (Journal.DamagedException e) {
      host.note("finds its journal damaged");
    } catch (IOException e) {
      host.exit();
    }
    Net.listen(new InetSocketAddress(Remote.PORT), Remote.serving(service));
  }

  /** A write cannot be taken back, so it goes on when the time is up. */
  private String answerInTime(String request) throws Exception {
    Task<String> reply = Async.spawn(() -> turn.withLock(() -> answer(request.split(" ", 3))));
    Async.waitUntil(ReturnWhen.ALL_COMPLETED, List.of(reply), DISK_PATIENCE);
    return reply.isDone() ? reply.await() : Remote.UNKNOWN;
  }

  private String answer(String[] words) {
    if (words[0].equals(OPEN)) {
      append(OPEN);
      return Integer.toString(epoch());
    }
    int number = Integer.parseInt(words[1]);
    if (words[0].equals("read")) {
      int page = host.buggify("a page is short") ? 2 : 1_000;
      return String.join(",", journal.records.stream().skip(number).limit(page).toList());
    } else if (number != epoch()) {
      return Remote.REFUSED;
    } else if (words[0].equals("append")) {
      append(words[2]);
    }
    return "ok";
  }

  private int epoch() {
    return journal.records.lastIndexOf(OPEN) + 1;
  }

  private void append(String record) {
    try {
      Async.toThread(() -> journal.append(record));
    } catch (IOException e) {
      host.exit();
    }
  }
}
