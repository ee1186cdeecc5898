package io.dueloop.agent.internal;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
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
      List.of("jdk.internal.vm", "java.lang", "java.util.concurrent", "java.io", "java.net");

  private HookClasses() {}

  static void defineInBootLoader(Instrumentation jvm) throws IOException {
    Module base = Object.class.getModule();
    Set<Module> own = Set.of(HookClasses.class.getModule());
    jvm.redefineModule(
        base,
        Set.of(),
        Map.of("jdk.internal.access", own, "jdk.internal.misc", own),
        Map.of(),
        Set.of(),
        Map.of());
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
    Map<String, byte[]> classes = new TreeMap<>();
    if (Files.isDirectory(code)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(code.resolve(FOLDER))) {
        for (Path file : files) {
          add(Files.readAllBytes(file), classes);
        }
      }
      return classes;
    }
    try (ZipFile jar = new ZipFile(code.toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(FOLDER + "/") && !entry.isDirectory()) {
          add(jar.getInputStream(entry).readAllBytes(), classes);
        }
      }
    }
    return classes;
  }

  private static void add(byte[] bytes, Map<String, byte[]> classes) {
    classes.put(new ClassReader(bytes).getClassName(), bytes);
  }
}
