package io.dueloop.stress;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A TLS identity for 127.0.0.1 and the simulated host "echo", which trusts itself. */
final class SelfSigned {
  private final KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
  private final TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");

  SelfSigned() throws IOException, InterruptedException, GeneralSecurityException {
    String password = "only-for-the-soak";
    Path file = Files.createTempDirectory("dueloop-soak").resolve("keys.p12");
    ProcessBuilder keytool =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/keytool",
            "-keystore",
            file.toString(),
            "-storepass",
            password);
    keytool
        .command()
        .addAll(
            List.of(
                "-genkeypair -keyalg EC -groupname secp256r1 -dname CN=soak -ext san=ip:127.0.0.1,dns:echo"
                    .split(" ")));
    keytool.start().waitFor();
    KeyStore store = KeyStore.getInstance(file.toFile(), password.toCharArray());
    Files.delete(file);
    Files.delete(requireNonNull(file.getParent()));

    keys.init(store, password.toCharArray());
    trust.init(store);
  }

  /** Each has sessions of its own. */
  SSLContext newContext() throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    // By default they grow to 20,480 sessions, which would look like a leak.
    context.getClientSessionContext().setSessionCacheSize(16);
    context.getServerSessionContext().setSessionCacheSize(16);
    return context;
  }
}
