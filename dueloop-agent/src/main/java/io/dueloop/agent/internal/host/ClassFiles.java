package io.dueloop.agent.internal.host;

import static java.util.Objects.requireNonNull;

import io.dueloop.agent.internal.rewrite.Origin;
import io.dueloop.agent.internal.rewrite.Rewriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The classes that one loader can see, each read and rewritten once for all boots. */
final class ClassFiles {
  private static final Map<ClassLoader, ClassFiles> OF_LOADER = new WeakHashMap<>();

  static final class Rewritten {
    final byte[] original;
    final byte[] bytes;
    final ProtectionDomain domain;

    private Rewritten(byte[] original, byte[] bytes, ProtectionDomain domain) {
      this.original = original;
      this.bytes = bytes;
      this.domain = domain;
    }
  }

  private final WeakReference<ClassLoader> source;
  private final Rewriter rewriter;
  private final Map<String, Optional<Rewritten>> classes = new ConcurrentHashMap<>();
  private final Map<String, ProtectionDomain> domains = new ConcurrentHashMap<>();
  private final Map<String, SpareLoaders> programs = new ConcurrentHashMap<>();

  private ClassFiles(ClassLoader source, Rewriter rewriter) {
    this.source = new WeakReference<>(source);
    this.rewriter = rewriter;
  }

  /** The scenario keeps the main class, and so its loader, for as long as a boot needs that. */
  static synchronized ClassFiles of(Class<?> main, Rewriter rewriter) {
    ClassLoader loader = main.getClassLoader();
    return OF_LOADER.computeIfAbsent(
        loader != null ? loader : ClassLoader.getSystemClassLoader(),
        source -> new ClassFiles(source, rewriter));
  }

  SpareLoaders loadersFor(Class<?> main) {
    return programs.computeIfAbsent(main.getName(), name -> new SpareLoaders(this));
  }

  ClassLoader source() {
    return requireNonNull(source.get());
  }

  /**
   * Null for a class that all boots share, which is the JDK's or a hook, and for an unknown one.
   */
  @Nullable Rewritten find(String name) {
    Optional<Rewritten> known = classes.get(name);
    if (known == null) {
      known = Optional.ofNullable(read(name.replace('.', '/')));
      classes.put(name, known);
    }
    return known.orElse(null);
  }

  private @Nullable Rewritten read(String path) {
    URL url = source().getResource(path + ".class");
    if (url == null
        || url.getProtocol().equals("jrt")
        || path.startsWith("io/dueloop/agent/internal/")) {
      return null;
    }
    try (InputStream file = url.openStream()) {
      byte[] original = file.readAllBytes();
      byte[] rewritten = rewriter.rewrite(original, Origin.of(path, false));
      return new Rewritten(original, rewritten != null ? rewritten : original, domainOf(url, path));
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + url, e);
    }
  }

  /** It tells a program the jar or the folder that its class came from. */
  private ProtectionDomain domainOf(URL file, String path) throws IOException {
    String text = file.toString();
    String root = text;
    if (text.startsWith("jar:")) {
      root = text.substring("jar:".length(), text.lastIndexOf("!/"));
    } else {
      for (int folders = path.split("/", -1).length; folders > 0; folders--) {
        root = root.substring(0, root.lastIndexOf('/', root.length() - 2) + 1);
      }
    }
    ProtectionDomain domain = domains.get(root);
    if (domain == null) {
      URL location = root.startsWith("file:") ? URI.create(root).toURL() : null;
      domain = new ProtectionDomain(new CodeSource(location, (CodeSigner[]) null), null);
      domains.put(root, domain);
    }
    return domain;
  }
}
