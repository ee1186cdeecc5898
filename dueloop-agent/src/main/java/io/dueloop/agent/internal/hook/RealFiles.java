package io.dueloop.agent.internal.hook;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.jspecify.annotations.Nullable;

/** The real files that a host may read, and never change: the JDK and the class path. */
public final class RealFiles {
  private static final Set<String> ROOTS = ConcurrentHashMap.newKeySet();
  private static final String FIRST_CLASS_PATH = System.getProperty("java.class.path", "");
  private static boolean knowsTheJvm;

  private RealFiles() {}

  /** Adds what this loader and its parents read. A host's own code must not call it. */
  public static synchronized void addClassPathOf(@Nullable ClassLoader loader) {
    if (!knowsTheJvm) {
      knowsTheJvm = true;
      add(new File(System.getProperty("java.home")));
      addAll(FIRST_CLASS_PATH);
      addAll(System.getProperty("java.class.path", "")); // A launcher of tests may have set it.
      addAll(System.getProperty("jdk.module.path", ""));
    }
    for (ClassLoader each = loader; each != null; each = each.getParent()) {
      if (each instanceof URLClassLoader withUrls) {
        for (URL url : withUrls.getURLs()) {
          add(new File("").toURI(), url.toString());
        }
      }
    }
  }

  private static void addAll(String classPath) {
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      if (!entry.isEmpty()) {
        add(new File(entry));
      }
    }
  }

  private static void add(URI base, String url) {
    try {
      URI location = base.resolve(new URI(url.replace(" ", "%20")));
      if ("file".equals(location.getScheme()) && location.getPath() != null) {
        add(new File(location.getPath()));
      }
    } catch (URISyntaxException malformed) {
      // The JDK's loaders skip such an entry too.
    }
  }

  private static void add(File entry) {
    if (!ROOTS.add(normalize(entry.getAbsolutePath()))) {
      return;
    }
    try {
      ROOTS.add(entry.getCanonicalPath());
      if (entry.isFile()) {
        addNamedInManifest(entry);
      }
    } catch (IOException unreadable) {
      // Then no class comes from it.
    }
  }

  private static void addNamedInManifest(File file) throws IOException {
    try (JarFile jar = new JarFile(file, false)) {
      Manifest manifest = jar.getManifest();
      String more =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
      if (more != null && !more.isBlank()) {
        for (String url : more.trim().split("\\s+", -1)) {
          add(file.toURI(), url);
        }
      }
    }
  }

  /** A relative path is always on the host's disk. */
  static boolean includes(String path) {
    if (!path.startsWith("/")) {
      return false;
    }
    String normal = path.contains("/.") ? normalize(path) : path;
    for (int end = normal.length(); end > 0; end = normal.lastIndexOf('/', end - 1)) {
      if (ROOTS.contains(normal.substring(0, end))) {
        return true;
      }
    }
    return false;
  }

  /** Makes it absolute and without dots, by its text alone. */
  static String normalize(String path) {
    Deque<String> names = new ArrayDeque<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..")) {
        names.pollLast();
      } else if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }
}
