package io.dueloop.simulations.zookeeper;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The class path, with the jars of another ZooKeeper in front. A process has the classes that its
 * main class's loader can see, so this loader defines a {@link Server} of its own.
 */
final class Release extends URLClassLoader {
  private Release() {
    super(new URL[0], Server.class.getClassLoader());
  }

  /** The main class of a server that runs from the jars in this folder. */
  static Class<?> serverIn(Path folder) throws IOException {
    Release release = new Release();
    try (DirectoryStream<Path> jars = Files.newDirectoryStream(folder, "*.jar")) {
      for (Path jar : jars) {
        release.addURL(jar.toUri().toURL());
      }
    }
    if (release.findResource("org/apache/zookeeper/ZooKeeper.class") == null) {
      throw new IOException(folder + " has no ZooKeeper. Put zookeeper and zookeeper-jute there.");
    }
    try (InputStream file = requireNonNull(Server.class.getResourceAsStream("Server.class"))) {
      byte[] bytes = file.readAllBytes();
      return release.defineClass(Server.class.getName(), bytes, 0, bytes.length);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : super.getResource(name);
  }
}
