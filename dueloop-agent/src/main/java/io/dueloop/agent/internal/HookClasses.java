package io.dueloop.agent.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import jdk.internal.access.SharedSecrets;
import org.objectweb.asm.ClassReader;

/**
 * Defines the package of hooks in the boot loader, where the JDK's classes can see it. Appending
 * the whole jar to the boot class path would put the rest there too, out of the simulator's sight.
 */
final class HookClasses {
  private static final String FOLDER = "io/dueloop/agent/internal/hook";

  private static final List<String> EXPORTED =
      List.of(
          "jdk.internal.misc",
          "jdk.internal.vm",
          "jdk.internal.access",
          "sun.net",
          "sun.net.www.http",
          "sun.nio.ch",
          "sun.nio.fs");
  private static final List<String> OPENED =
      List.of("java.lang", "java.util.concurrent", "java.io", "java.net");

  private HookClasses() {}

  static void defineInBootLoader(Instrumentation jvm) throws IOException {
    Module base = Object.class.getModule();
    Set<Module> own = Set.of(HookClasses.class.getModule());
    jvm.redefineModule(
        base, Set.of(), Map.of("jdk.internal.access", own), Map.of(), Set.of(), Map.of());
    Map<String, byte[]> waiting = read();
    Class<?> any = define(FOLDER + "/Guest", waiting);
    Module hooks = any.getModule();
    jvm.redefineModule(
        base, Set.of(hooks), to(hooks, EXPORTED), to(hooks, OPENED), Set.of(), Map.of());
    while (!waiting.isEmpty()) {
      define(waiting.keySet().iterator().next(), waiting);
    }
  }

  private static Map<String, Set<Module>> to(Module module, List<String> packages) {
    Map<String, Set<Module>> grants = new HashMap<>();
    packages.forEach(name -> grants.put(name, Set.of(module)));
    return grants;
  }

  /** Defines a class after its supertypes. */
  private static Class<?> define(String name, Map<String, byte[]> waiting) {
    byte[] bytes = requireNonNull(waiting.remove(name));
    ClassReader reader = new ClassReader(bytes);
    Stream.concat(Stream.of(reader.getSuperName()), Stream.of(reader.getInterfaces()))
        .filter(waiting::containsKey)
        .forEach(parent -> define(parent, waiting));
    return SharedSecrets.getJavaLangAccess()
        .defineClass(null, name.replace('/', '.'), bytes, null, "dueloop-agent");
  }

  private static Map<String, byte[]> read() throws IOException {
    Path code;
    try {
      code = Path.of(HookClasses.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IOException(e);
    }
    if (Files.isDirectory(code)) {
      return read(code.resolve(FOLDER));
    }
    try (FileSystem jar = FileSystems.newFileSystem(code)) {
      return read(jar.getPath(FOLDER));
    }
  }

  private static Map<String, byte[]> read(Path folder) throws IOException {
    Map<String, byte[]> classes = new TreeMap<>();
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file : files.toList()) {
        byte[] bytes = Files.readAllBytes(file);
        classes.put(new ClassReader(bytes).getClassName(), bytes);
      }
    }
    return classes;
  }
}
