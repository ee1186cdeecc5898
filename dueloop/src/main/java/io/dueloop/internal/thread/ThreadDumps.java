package io.dueloop.internal.thread;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.dueloop.internal.util.Log;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Scanner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** What only the JVM's thread dumps tell. Load it only if {@code jdk.management} is there. */
final class ThreadDumps {
  /** The first whose dumps of virtual threads show monitors. */
  private static final int FIRST_WITH_MONITORS = 25;

  /** Three keys of a thread in the JSON dump, where "tid" comes first. */
  private static final Pattern KEY =
      Pattern.compile(
          "\"tid\": *\"?(\\d+)|\"blockedOn\": *(\"[^\"]+\")|\"locks\": *\\[([^\\]]*)\\]");

  private ThreadDumps() {}

  static boolean isInitializationAwaited(String className) {
    try {
      Object dump =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "threadPrint",
                  new Object[] {new String[0]},
                  new String[] {String[].class.getName()});
      String wanted = "waiting on the Class initialization monitor for " + className;
      return dump.toString().lines().anyMatch(line -> line.endsWith(wanted));
    } catch (JMException e) {
      warn(e);
      return false;
    }
  }

  /** The owner's id, or {@link Management#NOBODY}. */
  static long ownerOfMonitorAwaitedBy(long thread) {
    if (Runtime.version().feature() < FIRST_WITH_MONITORS) {
      return Management.NOBODY;
    }
    try {
      Path directory = Files.createTempDirectory("dueloop-threads");
      Path file = directory.resolve("dump.json").toAbsolutePath();
      try {
        dumpAsJson(file);
        return readOwner(file, thread);
      } finally {
        Files.deleteIfExists(file);
        Files.delete(directory);
      }
    } catch (IOException | ReflectiveOperationException e) {
      warn(e);
      return Management.NOBODY;
    }
  }

  /** The JDK writes this dump only to a file. */
  private static void dumpAsJson(Path file) throws ReflectiveOperationException {
    Class<HotSpotDiagnosticMXBean> bean = HotSpotDiagnosticMXBean.class;
    Class<?> format = Class.forName(bean.getName() + "$ThreadDumpFormat");
    bean.getMethod("dumpThreads", String.class, format)
        .invoke(
            ManagementFactory.getPlatformMXBean(bean),
            file.toString(),
            format.getField("JSON").get(null));
  }

  private static long readOwner(Path file, long blocked) throws IOException {
    Map<String, Long> owners = new HashMap<>();
    String wanted = "";
    long thread = Management.NOBODY;
    try (Scanner dump = new Scanner(file, UTF_8)) {
      for (MatchResult key : (Iterable<MatchResult>) dump.findAll(KEY)::iterator) {
        if (key.group(1) != null) {
          thread = Long.parseLong(key.group(1));
        } else if (key.group(2) != null) {
          wanted = thread == blocked ? key.group(2) : wanted;
        } else if (thread != blocked) {
          for (String lock : key.group(3).split(",", -1)) {
            owners.put(lock.strip(), thread);
          }
        }
      }
    }
    return wanted.isEmpty() ? Management.NOBODY : owners.getOrDefault(wanted, Management.NOBODY);
  }

  private static void warn(Exception cause) {
    Log.warning("A loop is blocked, and the thread dump that would tell why has failed: " + cause);
  }
}
