package io.dueloop.simulations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.sim.Simulation;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Optional;

/** A client and a server of grpc-java, on Netty's own threads, under chaos. */
public final class GrpcScenario implements Simulation.Scenario {
  private static final int PORT = 50051;

  @Override
  public void setUp(Simulation sim) {
    EchoCalls.asProcesses(sim, Server.class, Client.class);
  }

  private static final class Text implements MethodDescriptor.Marshaller<String> {
    static final MethodDescriptor<String, String> ECHO =
        MethodDescriptor.newBuilder(new Text(), new Text())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("texts/Echo")
            .build();

    @Override
    public InputStream stream(String text) {
      return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    @Override
    public String parse(InputStream bytes) {
      try {
        return new String(bytes.readAllBytes(), UTF_8);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  public static final class Server {
    private Server() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
      ServerServiceDefinition texts =
          ServerServiceDefinition.builder("texts")
              .addMethod(Text.ECHO, ServerCalls.asyncUnaryCall(Server::answer))
              .build();
      NettyServerBuilder.forAddress(new InetSocketAddress(EchoCalls.SERVER, PORT))
          .addService(texts)
          .build()
          .start()
          .awaitTermination();
    }

    private static void answer(String text, StreamObserver<String> reply) {
      reply.onNext(EchoCalls.answerTo(text));
      reply.onCompleted();
    }
  }

  public static final class Client {
    private Client() {}

    public static void main(String[] arguments) throws Exception {
      ManagedChannel channel =
          NettyChannelBuilder.forAddress(EchoCalls.SERVER, PORT).usePlaintext().build();
      EchoCalls.make(text -> call(channel, text));
      channel.shutdownNow();
    }

    private static Optional<String> call(ManagedChannel channel, String text) {
      CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(EchoCalls.PATIENCE);
      try {
        return Optional.of(ClientCalls.blockingUnaryCall(channel, Text.ECHO, options, text));
      } catch (StatusRuntimeException failed) {
        return Optional.empty();
      }
    }
  }
}
