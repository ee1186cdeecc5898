package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.Preemption;
import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import org.jspecify.annotations.Nullable;

/** One boot's copy of a program's classes, and so of their static fields. */
public final class BootLoader extends ClassLoader {
  private final ClassFiles files;

  /** The class whose bytes, rewritten already, are on their way through the JVM's transformers. */
  private @Nullable String defining;

  BootLoader(ClassFiles files) {
    super(ClassLoader.getPlatformClassLoader());
    this.files = files;
  }

  public static boolean isDefining(@Nullable ClassLoader loader, String name) {
    return loader instanceof BootLoader boot && name.equals(boot.defining);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Preemption.goOutside();
    try {
      synchronized (this) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : load(name);
      }
    } finally {
      Preemption.comeBack();
    }
  }

  private Class<?> load(String name) throws ClassNotFoundException {
    ClassFiles.Rewritten file = files.find(name);
    if (file == null) {
      return getParent().loadClass(name);
    }
    defining = file.path;
    return defineClass(name, file.bytes, 0, file.bytes.length, file.domain);
  }

  @Override
  public @Nullable URL getResource(String name) {
    Preemption.goOutside();
    try {
      return files.source().getResource(name);
    } finally {
      Preemption.comeBack();
    }
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    Preemption.goOutside();
    try {
      return Collections.enumeration(Collections.list(files.source().getResources(name)));
    } finally {
      Preemption.comeBack();
    }
  }
}
