package io.dueloop.process;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Iterator;
import java.util.List;

/**
 * A process that has been started, and our ends of its pipes. Those are the JDK's if {@code
 * ownPipes} is empty.
 */
record Launch(
    Process process,
    OutputStream stdin,
    InputStream stdout,
    InputStream stderr,
    List<OwnPipe> ownPipes) {

  /**
   * It blocks, and changes the command's redirects.
   *
   * @param hasInput false to end its stdin at once, for which the JDK's pipe will do
   */
  static Launch of(ProcessBuilder command, boolean hasInput) throws IOException {
    Launch launch = start(command, hasInput && Commands.hasInputPipe(command));
    if (!hasInput) {
      close(launch.stdin);
    }
    return launch;
  }

  private static Launch start(ProcessBuilder command, boolean in) throws IOException {
    if (command.redirectErrorStream()) {
      command.redirectError(Redirect.DISCARD); // Or the JDK makes a pipe that nobody writes to.
    }
    boolean out = Commands.isPipe(command.redirectOutput());
    boolean err = Commands.isPipe(command.redirectError());
    List<OwnPipe> pipes = open(command, (in ? 1 : 0) + (out ? 1 : 0) + (err ? 1 : 0));
    if (pipes.isEmpty()) {
      Process process = command.start();
      return new Launch(
          process,
          process.getOutputStream(),
          process.getInputStream(),
          process.getErrorStream(),
          pipes);
    }
    try {
      Iterator<OwnPipe> unused = pipes.iterator();
      command.redirectInput(in ? unused.next().asInput() : command.redirectInput());
      command.redirectOutput(out ? unused.next().asOutput() : command.redirectOutput());
      command.redirectError(err ? unused.next().asOutput() : command.redirectError());
      Process process = command.start();
      Iterator<OwnPipe> used = pipes.iterator();
      return new Launch(
          process,
          in ? used.next().takeWritingEnd() : process.getOutputStream(),
          out ? used.next().takeReadingEnd() : process.getInputStream(),
          err ? used.next().takeReadingEnd() : process.getErrorStream(),
          pipes);
    } catch (Throwable error) {
      pipes.forEach(OwnPipe::close);
      throw error;
    }
  }

  private static List<OwnPipe> open(ProcessBuilder command, int count) throws IOException {
    try {
      return OwnPipe.open(count);
    } catch (IOException e) {
      throw new IOException(
          "No pipes can be opened for " + Commands.nameOf(command) + ": " + e.getMessage(), e);
    }
  }

  /** Closes one end of a pipe. */
  static void close(Closeable end) {
    try {
      end.close();
    } catch (IOException e) {
      // Writes are flushed as they are made, and the descriptor is released all the same.
    }
  }

  List<String> pipeNames() {
    return ownPipes.stream().map(OwnPipe::name).toList();
  }

  /** Whether closing a stream returns at once, and wakes a thread that is blocked on it. */
  boolean closesAtOnce() {
    return !ownPipes.isEmpty();
  }
}
