package io.dueloop.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.dueloop.EventLoop;
import io.dueloop.LoopFailure;
import io.dueloop.TaskThreads;
import io.dueloop.netty.Netty;
import io.dueloop.sync.AsyncEvent;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import io.dueloop.task.Body;
import io.dueloop.task.CancelledError;
import io.dueloop.task.Task;
import io.dueloop.testing.OnEachKind;
import io.grpc.CallOptions;
import io.grpc.Context;
import io.grpc.Deadline;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** A real client and server, on one loop and over loopback. */
@OnEachKind
class GrpcRecipeTest {
  private static final Duration LONG = Duration.ofMinutes(1);
  private static final MethodDescriptor<String, String> ASK =
      MethodDescriptor.newBuilder(new Text(), new Text())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Oracle/Ask")
          .build();

  private final TaskThreads kind;
  private final AsyncEvent hanging = new AsyncEvent();
  private final AsyncEvent cancelled = new AsyncEvent();
  private Server server;
  private ManagedChannel channel;

  GrpcRecipeTest(TaskThreads kind) {
    this.kind = kind;
  }

  private static final class Text implements MethodDescriptor.Marshaller<String> {
    @Override
    public InputStream stream(String text) {
      return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    @Override
    public String parse(InputStream bytes) {
      try {
        return new String(bytes.readAllBytes(), UTF_8);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  private interface Oracle {
    String answer(String question) throws Exception;
  }

  private void serve(Oracle oracle, Action<Exception> client) throws Exception {
    assertThat(reportsOf(oracle, client)).isEmpty();
  }

  private List<LoopFailure> reportsOf(Oracle oracle, Action<Exception> client) throws Exception {
    ServerServiceDefinition service =
        ServerServiceDefinition.builder("Oracle")
            .addMethod(
                ASK,
                ServerCalls.asyncUnaryCall(
                    (question, reply) -> GrpcServers.answer(reply, () -> oracle.answer(question))))
            .build();
    List<LoopFailure> reports =
        Loops.reportsOf(
            Contexts.propagating().taskThreads(kind).poller(Netty.nio()),
            () -> {
              server = GrpcServers.start(Loops.ANY_PORT, service);
              channel = GrpcClients.connect(server.getListenSockets().get(0));
              try {
                client.run();
              } finally {
                channel.shutdownNow();
                GrpcServers.stop(server);
              }
            });
    assertThat(server.isTerminated()).isTrue();
    return reports;
  }

  private String ask(String question, Duration limit) throws Exception {
    CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(limit);
    return GrpcClients.await(ClientCalls.futureUnaryCall(channel.newCall(ASK, options), question));
  }

  private String hang() {
    hanging.set();
    try {
      Async.sleep(Duration.ofHours(1));
      return "late";
    } catch (CancelledError error) {
      cancelled.set();
      throw error;
    }
  }

  private Status.Code failureOf(String question, Duration limit) throws Exception {
    try {
      throw new AssertionError("It answered " + ask(question, limit));
    } catch (StatusRuntimeException failure) {
      return failure.getStatus().getCode();
    }
  }

  @Test
  void callsAreTasksOnTheLoopThatAwaitSideBySide() throws Exception {
    AsyncEvent second = new AsyncEvent();
    serve(
        question -> {
          if (question.equals("first")) {
            second.await();
          }
          second.set();
          return question + "!";
        },
        () -> {
          Task<String> first = Async.spawn(() -> ask("first", LONG));
          Async.yieldNow();
          assertThat(ask("second", LONG)).isEqualTo("second!");
          assertThat(first.await()).isEqualTo("first!");
        });
  }

  @Test
  void aHandlersStatusReachesTheCaller() throws Exception {
    serve(
        question -> {
          throw Status.NOT_FOUND.asException();
        },
        () -> assertThat(failureOf("where?", LONG)).isEqualTo(Status.Code.NOT_FOUND));
  }

  @Test
  void anyOtherFailureEndsTheCallAndIsReported() throws Exception {
    Error bug = new AssertionError("a bug");
    List<LoopFailure> reports =
        reportsOf(
            question -> {
              throw bug;
            },
            () -> assertThat(failureOf("why?", LONG)).isEqualTo(Status.Code.UNKNOWN));
    assertThat(reports).map(LoopFailure::error).containsExactly(bug);
  }

  @Test
  void theDeadlineFailsTheCallAndCancelsTheServersTask() throws Exception {
    serve(
        question -> hang(),
        () -> {
          // On a busy machine, a short deadline can pass before the call reaches its handler.
          for (long millis = 50; !hanging.isSet(); millis *= 2) {
            assertThat(failureOf("when?", Duration.ofMillis(millis)))
                .isEqualTo(Status.Code.DEADLINE_EXCEEDED);
          }
          Async.timeout(LONG, () -> cancelled.await());
        });
  }

  @Test
  void cancellingTheCallerCancelsTheServersTask() throws Exception {
    serve(
        question -> hang(),
        () -> {
          Task<String> caller = Async.spawn(() -> ask("when?", Duration.ofHours(1)));
          hanging.await();
          caller.cancel();
          Async.timeout(LONG, () -> cancelled.await());
          assertThat(caller.isCancelled()).isTrue();
        });
  }

  @Test
  void aCallFromAHandlersChildInheritsTheDeadline() throws Exception {
    List<Deadline> deadlines = new ArrayList<>();
    serve(
        question -> {
          deadlines.add(Context.current().getDeadline());
          return question.equals("outer")
              ? Async.spawn(() -> ask("inner", Duration.ofHours(1))).await()
              : "answer";
        },
        () -> assertThat(ask("outer", LONG)).isEqualTo("answer"));
    assertThat(deadlines)
        .hasSize(2)
        .allMatch(deadline -> deadline.timeRemaining(TimeUnit.MINUTES) < 2);
  }

  @Test
  void aTaskThatOutlivesItsCallNeedsAForkedContext() throws Exception {
    List<Task<?>> later = new ArrayList<>();
    AsyncEvent ended = new AsyncEvent();
    Body<Boolean, RuntimeException> isCancelled =
        () -> {
          ended.await();
          return Context.current().isCancelled();
        };
    serve(
        question -> {
          Context.current().addListener(context -> ended.set(), EventLoop.current());
          later.add(Async.spawn(isCancelled));
          later.add(Context.current().fork().call(() -> Async.spawn(isCancelled)));
          return "answer";
        },
        () -> {
          ask("now", LONG);
          assertThat(Async.<Object>gather(later)).containsExactly(true, false);
        });
  }

  @Test
  void stoppingLetsACallInProgressEnd() throws Exception {
    serve(
        question -> {
          hanging.set();
          while (!Async.toThread(server::isShutdown)) {
            Async.sleep(Duration.ofMillis(1));
          }
          return "in time";
        },
        () -> {
          Task<String> caller = Async.spawn(() -> ask("now", LONG));
          hanging.await();
          GrpcServers.stop(server);
          assertThat(caller.await()).isEqualTo("in time");
        });
  }
}
