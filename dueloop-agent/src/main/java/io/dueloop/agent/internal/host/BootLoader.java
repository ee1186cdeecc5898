package io.dueloop.agent.internal.host;

import io.dueloop.agent.internal.hook.LinkHooks;
import io.dueloop.agent.internal.hook.Preemption;
import java.io.IOException;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One boot's copy of a program's classes, and so of their static fields. */
public final class BootLoader extends ClassLoader implements LinkHooks.OfBoot {
  private final ClassFiles files;
  private final List<Class<?>> defined = new ArrayList<>();

  /**
   * The class that is on its way through the JVM's transformers. It sets out unchanged, since
   * another agent, such as JaCoCo, knows a class by the bytes of its file.
   */
  private ClassFiles.@Nullable Rewritten defining;

  BootLoader(ClassFiles files) {
    super(ClassLoader.getPlatformClassLoader());
    this.files = files;
  }

  /** For the transformer: the class as it was rewritten before, if these are its file's bytes. */
  public byte @Nullable [] rewritten(byte[] bytes) {
    ClassFiles.Rewritten file = defining;
    return file != null && Arrays.equals(bytes, file.original) ? file.bytes : null;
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
    defining = file;
    Class<?> type = defineClass(name, file.original, 0, file.original.length, file.domain);
    defined.add(type);
    return type;
  }

  /** Only once its boot is over. */
  List<Class<?>> defined() {
    return defined;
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
