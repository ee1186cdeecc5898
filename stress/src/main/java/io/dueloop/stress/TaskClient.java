package io.dueloop.stress;

import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.task.Action;
import io.dueloop.task.TaskGroup;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Arrays;

/** One visit to an echo server by a task. */
record TaskClient(SocketAddress server, NetOptions options, Tally tally)
    implements Action<IOException> {
  @Override
  public void run() throws IOException {
    byte[] sent = Misdeed.noise(1_000_000);
    sent[0] = 0;
    try (Connection connection = Net.connect(server, options)) {
      TaskGroup.run(
          group -> {
            group.spawn(() -> connection.write(sent));
            tally.check(
                Arrays.equals(connection.readExactly(sent.length), sent), "an echoed byte differs");
          });
    }
    tally.count("echoed bytes matched", sent.length);
  }
}
