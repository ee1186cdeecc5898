package io.dueloop.internal.util;

/** The errors after which no code of ours tries to go on. */
public final class Fatal {
  private Fatal() {}

  /** A stack overflow is over once it is caught; the JVM's other errors are not. */
  public static void rethrowIfFatal(Throwable error) {
    if (error instanceof VirtualMachineError fatal && !(error instanceof StackOverflowError)) {
      throw fatal;
    }
  }
}
