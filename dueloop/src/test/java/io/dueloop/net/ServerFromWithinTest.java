package io.dueloop.net;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.task.Async;
import io.dueloop.task.Promise;
import io.dueloop.task.Task;
import io.dueloop.task.TaskGroup;
import io.dueloop.testing.Certificates;
import io.dueloop.testing.OnFastestKind;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a server's own handlers and protocols may do to it. */
@OnFastestKind
class ServerFromWithinTest extends NetFixture {
  private final List<Server> servers = new ArrayList<>();

  ServerFromWithinTest(TaskThreads threads) {
    super(threads);
  }

  private interface Use {
    void on(Server server) throws Exception;
  }

  private Server own() {
    return servers.get(servers.size() - 1);
  }

  @Test
  void aHandlerThatShutsItsServerDownCanStillReply() throws Exception {
    run(
        () -> {
          servers.add(
              Net.listen(
                  ANY_PORT,
                  connection -> {
                    own().shutdown(ofHours(1));
                    connection.write("bye\n");
                  }));
          assertThat(readAllAndClose(Net.connect(own().address()))).asString().isEqualTo("bye\n");
          own().closed().await();
        });
    assertThat(real.stats().pendingTimers()).isZero();
  }

  @Test
  void aServerClosesThoughAHandlerOrItsChildWaitsForIt() throws Exception {
    List<Use> waits =
        List.of(
            server -> server.shutdown(ofMillis(1)),
            server -> server.shutdown(ofHours(1)),
            Server::serveForever,
            server -> server.serveForever(ofHours(1)),
            server -> server.closed().await());
    for (Use wait : waits) {
      List<Use> callers =
          List.of(
              wait,
              server -> Async.spawn(() -> wait.on(server)).await(),
              server ->
                  TaskGroup.run(
                      group -> {
                        group.spawn(() -> wait.on(server));
                      }));
      for (Use caller : callers) {
        run(
            () -> {
              Promise<Boolean> begun = new Promise<>(real);
              servers.add(
                  Net.listen(
                      ANY_PORT,
                      connection -> {
                        begun.complete(true);
                        caller.on(own());
                      }));
              try (Connection client = Net.connect(own().address())) {
                begun.await();
                if (wait != waits.get(0)) {
                  yieldTimes(3);
                  own().close();
                }
                own().closed().await();
                assertThat(client.readLine()).isNull();
              }
            });
        assertThat(real.stats().tasks()).isZero();
      }
    }
  }

  @Test
  void aTaskThatIsCancelledJustBeforeTheServerClosesStillWaitsForTheHandlers() throws Exception {
    run(
        () -> {
          Server server =
              Net.listen(
                  ANY_PORT,
                  connection -> {
                    try {
                      echo(connection);
                    } finally {
                      yieldTimes(10);
                      log.add("cleaned up");
                    }
                  });
          Task<?> serving = Async.spawn(() -> server.serveForever());
          Connection client = Net.connect(server.address());
          client.write("hi\n");
          client.readLine();
          closeAfterPeer(client);
          serving.cancel();
          server.close();
          serving.onDone(() -> log.add("served"));
          until(() -> log.size() == 2);
        });
    assertThat(log).containsExactly("cleaned up", "served");
  }

  @Test
  void aSupplierThatClosesItsServerLeavesNoConnection() throws Exception {
    run(
        () -> {
          servers.add(
              Transports.listen(
                  real,
                  ANY_PORT,
                  PLAIN,
                  () -> {
                    own().close();
                    return new Recorder();
                  }));
          try (Socket unused = new Socket(LOOPBACK, own().port())) {
            own().closed().await();
            assertThat(real.stats().channels()).isZero();
          }
        });
  }

  @Test
  void anErrorFromASupplierOrFromTlsSettingsIsReportedAndEndsTheConnection() throws Exception {
    Error bug = new AssertionError("bug");
    Tls broken =
        Tls.server(Certificates.server())
            .withParameters(
                parameters -> {
                  throw bug;
                });
    servers.add(
        Transports.listen(
            real,
            ANY_PORT,
            PLAIN,
            () -> {
              throw bug;
            }));
    servers.add(Transports.listen(real, ANY_PORT, PLAIN.withTls(broken), Recorder::new));
    run(
        () -> {
          for (Server server : servers) {
            assertThat(Net.connect(server.address()).readLine()).isNull();
            server.shutdown(ofHours(1));
          }
        });
    assertThat(takeFailures()).extracting(LoopFailure::error).containsExactly(bug, bug);
  }

  @Test
  void aHandlersGroupMayCancelAChildThatServes() throws Exception {
    for (Use wait : List.<Use>of(Server::serveForever, server -> server.serveForever(ofHours(1)))) {
      run(
          () -> {
            servers.add(
                Net.listen(
                    ANY_PORT,
                    connection ->
                        TaskGroup.run(
                            group -> {
                              group.spawn(
                                  () -> TaskGroup.run(inner -> inner.spawn(() -> wait.on(own()))));
                              yieldTimes(4);
                              group.cancel();
                            })));
            try (Connection client = Net.connect(own().address())) {
              assertThat(client.readLine()).isNull();
            }
            own().closed().await();
          });
    }
  }
}
