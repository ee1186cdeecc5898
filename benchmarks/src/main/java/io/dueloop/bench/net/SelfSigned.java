package io.dueloop.bench.net;

import io.dueloop.bench.harness.Meter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A TLS identity that trusts itself, in a file that a client and a server share. */
final class SelfSigned {
  private static final String PASSWORD = "only-for-the-benchmark";

  private static @Nullable Path keyStore;

  private SelfSigned() {}

  /** Made at the first call, and deleted as this JVM exits. */
  static Path keyStore() throws IOException, InterruptedException {
    if (keyStore == null) {
      Path directory = Files.createTempDirectory("dueloop-bench");
      directory.toFile().deleteOnExit();
      keyStore = directory.resolve("keys.p12");
      keyStore.toFile().deleteOnExit();
      write(keyStore);
    }
    return keyStore;
  }

  private static void write(Path file) throws IOException, InterruptedException {
    Path keytool = Path.of(System.getProperty("java.home"), "bin", "keytool");
    List<String> command =
        new ArrayList<>(List.of(keytool.toString(), "-keystore", file.toString()));
    command.addAll(
        List.of("-storepass", PASSWORD, "-genkeypair", "-keyalg", "EC", "-dname", "CN=echo"));
    Meter.check(new ProcessBuilder(command).start().waitFor() == 0, "keytool failed");
  }

  static SSLContext context(Path file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
    keys.init(store, PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }
}
