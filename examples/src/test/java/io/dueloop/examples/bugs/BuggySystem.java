package io.dueloop.examples.bugs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.sim.Simulation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Loads a copy of a system's package in which one file has been compiled with a bug. */
final class BuggySystem extends ClassLoader {
  private final String packageName;
  private final Map<String, ByteArrayOutputStream> compiled = new HashMap<>();

  private BuggySystem(String packageName) {
    super(BuggySystem.class.getClassLoader());
    this.packageName = packageName;
  }

  /** {@code module} is the folder of the examples. */
  static Simulation.Scenario scenario(Path module, Bug bug)
      throws IOException, ReflectiveOperationException {
    BuggySystem loader = new BuggySystem(bug.scenario.getPackageName());
    String source = bug.plantIn(source(module, bug));
    // JSpecify is not on the class path of bin/bench.
    loader.compile(file(module, bug), source.replaceAll("import org\\.jspecify.*|@Nullable ", ""));
    return loader
        .loadClass(bug.scenario.getName())
        .asSubclass(Simulation.Scenario.class)
        .getConstructor()
        .newInstance();
  }

  /** The text of the file that the bug goes into, without the bug. */
  static String source(Path module, Bug bug) throws IOException {
    return Files.readString(file(module, bug)).replace("\r\n", "\n");
  }

  private static Path file(Path module, Bug bug) {
    String name = bug.scenario.getPackageName().replace('.', '/') + "/" + bug.className + ".java";
    Path inMain = module.resolve("src/main/java").resolve(name);
    return Files.exists(inMain) ? inMain : module.resolve("src/test/java").resolve(name);
  }

  private void compile(Path file, String text) throws IOException {
    JavaFileObject source =
        new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
          @Override
          public CharSequence getCharContent(boolean ignoreErrors) {
            return text;
          }
        };
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StringWriter errors = new StringWriter();
    try (JavaFileManager files = intoMemory(javac.getStandardFileManager(null, null, UTF_8))) {
      if (!javac
          .getTask(errors, files, null, List.of("-proc:none"), null, List.of(source))
          .call()) {
        throw new IllegalStateException("The bug does not compile: " + errors);
      }
    }
  }

  private JavaFileManager intoMemory(JavaFileManager files) {
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(
          Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
        return new SimpleJavaFileObject(URI.create("memory:/" + name), kind) {
          @Override
          public OutputStream openOutputStream() {
            return compiled.computeIfAbsent(name, unused -> new ByteArrayOutputStream());
          }
        };
      }
    };
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve)
      throws ClassNotFoundException {
    if (!name.startsWith(packageName + ".")) {
      return super.loadClass(name, resolve);
    }
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    byte[] code = compiled.containsKey(name) ? compiled.get(name).toByteArray() : unchanged(name);
    return defineClass(name, code, 0, code.length);
  }

  private byte[] unchanged(String name) throws ClassNotFoundException {
    try (InputStream code = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (code == null) {
        throw new ClassNotFoundException(name);
      }
      return code.readAllBytes();
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
