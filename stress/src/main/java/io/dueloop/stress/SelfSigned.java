package io.dueloop.stress;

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
public final class SelfSigned {
  private static final String PASSWORD = "only-for-loopback";

  private final KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
  private final TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");

  SelfSigned() throws IOException, InterruptedException, GeneralSecurityException {
    this(newKeyStore());
  }

  /** The identity in a file of {@link #newKeyStore}, which several processes may share. */
  public SelfSigned(Path file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    keys.init(store, PASSWORD.toCharArray());
    trust.init(store);
  }

  /** Makes a file, which is deleted as this JVM exits. */
  public static Path newKeyStore() throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory("dueloop-keys");
    Path file = folder.resolve("keys.p12");
    folder.toFile().deleteOnExit();
    file.toFile().deleteOnExit();
    ProcessBuilder keytool =
        new ProcessBuilder(
            System.getProperty("java.home") + "/bin/keytool",
            "-keystore",
            file.toString(),
            "-storepass",
            PASSWORD);
    keytool
        .command()
        .addAll(
            List.of(
                "-genkeypair -keyalg EC -groupname secp256r1 -dname CN=soak -ext san=ip:127.0.0.1,dns:echo"
                    .split(" ")));
    if (keytool.start().waitFor() != 0) {
      throw new IOException("keytool made no certificate");
    }
    return file;
  }

  /** Each has sessions of its own. */
  public SSLContext newContext() throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    // By default they grow to 20,480 sessions, which would look like a leak.
    context.getClientSessionContext().setSessionCacheSize(16);
    context.getServerSessionContext().setSessionCacheSize(16);
    return context;
  }
}
