package io.dueloop.agent.internal.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * A boot's standard streams. A host sees the JVM's own {@code System.out}, so a shared class that
 * keeps it keeps nothing of a run. What a host writes to that, or to any stream that has ever been
 * in its place, is diverted.
 */
public final class OutputHooks {
  private static final List<WeakReference<PrintStream>> CONSOLES = new CopyOnWriteArrayList<>();
  private static final InputStream AT_ITS_END = new ByteArrayInputStream(new byte[0]);

  static {
    remember(System.out);
    remember(System.err);
  }

  private OutputHooks() {}

  /** A stream is about to become the JVM's {@code System.out} or {@code System.err}. */
  public static void remember(@Nullable PrintStream stream) {
    if (stream != null && !Guards.inside() && !isRemembered(stream)) {
      CONSOLES.removeIf(console -> console.refersTo(null));
      CONSOLES.add(new WeakReference<>(stream));
    }
  }

  private static boolean isRemembered(PrintStream stream) {
    for (WeakReference<PrintStream> console : CONSOLES) {
      if (console.refersTo(stream)) {
        return true;
      }
    }
    return false;
  }

  public static boolean isConsole(PrintStream stream) {
    return Guards.inside() && isRemembered(stream);
  }

  /** As on a terminal, the two streams are one. */
  public static PrintStream console() {
    Guest guest = Guest.require();
    return guest.own("console", () -> new PrintStream(guest.openOutput(), false, UTF_8));
  }

  /** What the boot has put in place of its standard streams. */
  private static Map<FileDescriptor, @Nullable Object> replaced() {
    return Guest.require()
        .own("standard streams", () -> new HashMap<FileDescriptor, @Nullable Object>());
  }

  public static @Nullable Object out(@Nullable PrintStream real) {
    return Guards.inside() ? replaced().getOrDefault(FileDescriptor.out, real) : real;
  }

  public static @Nullable Object err(@Nullable PrintStream real) {
    return Guards.inside() ? replaced().getOrDefault(FileDescriptor.err, real) : real;
  }

  public static @Nullable Object in(@Nullable InputStream real) {
    return Guards.inside() ? replaced().getOrDefault(FileDescriptor.in, AT_ITS_END) : real;
  }

  public static void setOut(@Nullable PrintStream stream) {
    replaced().put(FileDescriptor.out, stream);
  }

  public static void setErr(@Nullable PrintStream stream) {
    replaced().put(FileDescriptor.err, stream);
  }

  public static void setIn(@Nullable InputStream stream) {
    replaced().put(FileDescriptor.in, stream);
  }

  public static boolean isStandardOutput(FileOutputStream stream) throws IOException {
    return Guards.inside()
        && (stream.getFD() == FileDescriptor.out || stream.getFD() == FileDescriptor.err);
  }

  public static boolean isStandardInput(FileInputStream stream) throws IOException {
    return Guards.inside() && stream.getFD() == FileDescriptor.in;
  }

  public static InputStream input() {
    return AT_ITS_END;
  }
}
