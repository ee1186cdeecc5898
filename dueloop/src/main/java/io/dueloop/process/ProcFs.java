package io.dueloop.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import java.io.Closeable;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What Linux tells of processes under {@code /proc}. Each answer is empty on another system, and
 * for a process or a descriptor that has gone or may not be seen.
 */
final class ProcFs {
  static final long SELF = ProcessHandle.current().pid();

  /** Has room for the fields that are read. */
  private static final int HEAD_BYTES = 512;

  /** A process whose first thread has exited shows as a zombie, while its other threads run on. */
  record Status(long parent, long group, boolean hasEnded) {}

  private ProcFs() {}

  static @Nullable Status status(long pid) {
    String stat = head(directory(pid) + "/stat");
    // The fields of proc_pid_stat(5) from the third on. The name before them may hold anything.
    String[] fields = stat.substring(stat.lastIndexOf(')') + 1).trim().split(" ", -1);
    if (fields.length < 18) {
      return null;
    }
    boolean hasEnded = fields[0].equals("Z") && Long.parseLong(fields[17]) <= 1;
    return new Status(Long.parseLong(fields[1]), Long.parseLong(fields[2]), hasEnded);
  }

  static Set<Integer> processes() {
    return numbersIn("/proc");
  }

  static Set<Integer> descriptors(long pid) {
    return numbersIn(directory(pid) + "/fd");
  }

  /** What a descriptor refers to, such as {@code pipe:[4711]}. */
  static String target(long pid, int descriptor) {
    try {
      return Files.readSymbolicLink(link(pid, descriptor)).toString();
    } catch (IOException gone) {
      return "";
    }
  }

  static boolean isWritable(long pid, int descriptor) {
    try {
      return Files.getPosixFilePermissions(link(pid, descriptor), NOFOLLOW_LINKS)
          .contains(OWNER_WRITE);
    } catch (IOException gone) {
      return false;
    }
  }

  /**
   * The number that a new descriptor would have got a moment ago, or -1. Linux shows a thread the
   * arguments of its present system call. Here that is a read, from a descriptor that is new.
   */
  static int lowestUnusedDescriptor() {
    String call = head("/proc/thread-self/syscall");
    int start = call.indexOf(" 0x") + " 0x".length();
    try {
      return Integer.parseInt(call, start, call.indexOf(' ', start), 16);
    } catch (NumberFormatException | IndexOutOfBoundsException notShown) {
      return -1;
    }
  }

  /** What Linux tells of one of this process's descriptors, afresh at each {@link #read}. */
  static final class DescriptorInfo implements Closeable {
    private @Nullable RandomAccessFile file;

    DescriptorInfo(int descriptor) {
      try {
        file = new RandomAccessFile("/proc/self/fdinfo/" + descriptor, "r");
      } catch (IOException gone) {
        // Each read is empty.
      }
    }

    String read() {
      if (file == null) {
        return "";
      }
      try {
        byte[] bytes = new byte[HEAD_BYTES];
        file.seek(0);
        return new String(bytes, 0, Math.max(0, file.read(bytes)), ISO_8859_1);
      } catch (IOException gone) {
        return "";
      }
    }

    /** The value of one line of what {@link #read} has given, such as "flags:". */
    static String field(String info, String label) {
      int start = info.indexOf(label);
      int end = start < 0 ? -1 : info.indexOf('\n', start);
      return end < 0 ? "" : info.substring(start + label.length(), end).trim();
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }

  private static Path link(long pid, int descriptor) {
    return Path.of(directory(pid) + "/fd/" + descriptor);
  }

  private static String directory(long pid) {
    return pid == SELF ? "/proc/self" : "/proc/" + pid;
  }

  private static Set<Integer> numbersIn(String directory) {
    Set<Integer> numbers = new HashSet<>();
    for (String name : Objects.requireNonNullElse(new File(directory).list(), new String[0])) {
      if (Character.isDigit(name.charAt(0))) {
        numbers.add(Integer.valueOf(name));
      }
    }
    return numbers;
  }

  private static String head(String file) {
    try (FileInputStream stream = new FileInputStream(file)) {
      byte[] bytes = new byte[HEAD_BYTES];
      return new String(bytes, 0, Math.max(0, stream.read(bytes)), ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }
}
