package io.dueloop.examples;

import io.dueloop.EventLoop;
import io.dueloop.net.Server;
import io.dueloop.task.Action;
import io.dueloop.task.Async;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.sql.SQLException;

/** What the network examples share: their arguments, and how they end on bad ones. */
public final class CommandLine {
  private CommandLine() {}

  public static void require(boolean valid, String usage) {
    if (!valid) {
      System.err.println("Usage: bin/example " + usage);
      System.exit(2);
    }
  }

  public static int port(String text, String usage) {
    require(
        text.matches("[0-9]{1,5}") && Integer.parseInt(text) <= 65_535,
        usage + ", where PORT is from 0 to 65535");
    return Integer.parseInt(text);
  }

  /** Reads {@code [HOST:]PORT}. With no host, it is loopback. */
  public static InetSocketAddress address(String text, String usage) {
    int colon = text.lastIndexOf(':');
    String host = colon <= 0 ? "127.0.0.1" : text.substring(0, colon);
    InetSocketAddress address = new InetSocketAddress(host, port(text.substring(colon + 1), usage));
    require(!address.isUnresolved(), usage + ", where HOST is a name or address of this machine");
    return address;
  }

  public static Server announce(Server server) {
    String host = ((InetSocketAddress) server.address()).getHostString();
    System.out.println("Listening on " + host + ":" + server.port());
    return server;
  }

  /** Runs a main task. A port in use or a bad key store gets one line, not a stack trace. */
  public static void run(Action<Exception> main) {
    explainFailure(() -> Async.run(main));
  }

  public static void run(EventLoop.Builder loop, Action<Exception> main) {
    explainFailure(() -> Async.run(loop, main));
  }

  public static void explainFailure(Action<Exception> program) {
    try {
      program.run();
    } catch (IOException | SQLException | GeneralSecurityException e) {
      System.err.println(e);
      System.exit(1);
    } catch (Exception e) {
      throw new IllegalStateException("The example failed", e);
    }
  }
}
