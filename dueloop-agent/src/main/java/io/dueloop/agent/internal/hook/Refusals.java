package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.net.UnknownHostException;
import java.nio.channels.FileChannel;

/**
 * The ways to the real machine that are not simulated. Each fails the run before it throws, so that
 * no {@code catch} can turn it into a pass. They hold even while a simulated thread is outside,
 * since neither loading a class nor initializing the JDK needs any of them.
 */
public final class Refusals {
  private Refusals() {}

  /** Does nothing on a real thread. */
  static void refuse(String what, String cure) {
    Strand strand = Strand.current();
    if (strand != null) {
      throw record(strand, what, cure);
    }
  }

  static UnsupportedOperationException record(Strand strand, String what, String cure) {
    var refusal =
        new UnsupportedOperationException(what + " cannot be used in a simulation. " + cure);
    strand.guest.fail("The simulation refused a call", refusal);
    return refusal;
  }

  /** The simulator is about to throw a refusal of its own. */
  public static void bySimulator(String what, String cure) {
    Strand strand = Strand.current();
    if (strand != null) {
      record(strand, what, cure);
    }
  }

  public static void subprocess() {
    refuse("A subprocess", "Run a Java program with sim.process, or put a fake in its place.");
  }

  public static void asynchronousChannel() {
    refuse("An asynchronous socket channel", "Use a SocketChannel, with or without a Selector.");
  }

  public static void unixSocket() {
    refuse("A Unix-domain socket", "Use TCP to 127.0.0.1.");
  }

  public static void realSocket() {
    refuse(
        "A real socket or selector",
        "Open it in the host's own code, and not in the set-up or a static field.");
  }

  public static void dnsQuery() {
    refuse("A DNS query through JNDI", "Look the name up with InetAddress.");
  }

  /** Some of the JDK's initializers ask for the machine's name, and do without an answer. */
  public static void realResolver() throws UnknownHostException {
    if (Guards.inside()) {
      refuse("The machine's name service", "Look the name up with InetAddress.");
    } else if (Strand.current() != null) {
      throw new UnknownHostException("A simulation asks no name server.");
    }
  }

  public static void preferences() {
    refuse("java.util.prefs.Preferences", "Keep the settings in a file.");
  }

  public static void signal() {
    refuse("Raising a signal", "Call its handler, or inject a fault.");
  }

  public static void attach() {
    refuse("Attaching to a JVM", "Load the other agent with -javaagent, or in the set-up.");
  }

  public static void mockito() {
    refuse(
        "Mockito's start-up",
        "Make a first mock in the set-up. Ordinary hosts can then make and use mocks, but a"
            + " process cannot.");
  }

  public static void jmxConnector() {
    refuse("A JMX connector", "Turn remote JMX off. The platform's MBeanServer works.");
  }

  @SuppressWarnings("DoNotCallSuggester") // Only rewritten code calls it.
  public static FileChannel consoleChannel() {
    throw record(
        requireNonNull(Strand.current()),
        "The channel of a standard stream",
        "Use the stream itself.");
  }
}
