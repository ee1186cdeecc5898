package io.dueloop.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/** Two self-signed identities, which the JDK's keytool makes once for each JVM. */
public final class Certificates {
  private static final String PASSWORD = "only-for-tests";

  /** For localhost, cache.test and the loopback addresses. */
  public static final KeyStore SERVER_KEYS =
      generate("server", "dns:localhost,dns:cache.test,ip:127.0.0.1,ip:::1");

  public static final KeyStore CLIENT_KEYS = generate("client", "dns:client.test");

  private Certificates() {}

  /** Trusts the client. Each context has a session cache of its own. */
  public static SSLContext server() throws GeneralSecurityException {
    return context(keys(SERVER_KEYS), trust(CLIENT_KEYS));
  }

  /** Trusts the server, and has no certificate. */
  public static SSLContext client() throws GeneralSecurityException {
    return context(new KeyManager[0], trust(SERVER_KEYS));
  }

  public static SSLContext context(KeyManager[] keys, TrustManager[] trust)
      throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys, trust, null);
    return context;
  }

  public static KeyManager[] keys(KeyStore store) throws GeneralSecurityException {
    KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
    factory.init(store, PASSWORD.toCharArray());
    return factory.getKeyManagers();
  }

  public static TrustManager[] trust(KeyStore store) throws GeneralSecurityException {
    TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
    factory.init(store);
    return factory.getTrustManagers();
  }

  private static KeyStore generate(String name, String alternativeNames) {
    try {
      Path folder = Files.createTempDirectory("dueloop-keys");
      Path file = folder.resolve("keys.p12");
      Process keytool =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                  "-J-XX:TieredStopAtLevel=1",
                  "-J-Dkeystore.pkcs12.keyPbeIterationCount=1",
                  "-genkeypair",
                  "-keyalg",
                  "EC",
                  "-groupname",
                  "secp256r1",
                  "-dname",
                  "CN=" + name,
                  "-ext",
                  "san=" + alternativeNames,
                  "-startdate",
                  "-1d",
                  "-storepass",
                  PASSWORD,
                  "-keystore",
                  file.toString())
              .redirectErrorStream(true)
              .start();
      String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
      assertThat(keytool.waitFor()).as(output).isZero();
      KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
      Files.delete(file);
      Files.delete(folder);
      return store;
    } catch (IOException | GeneralSecurityException | InterruptedException e) {
      throw new IllegalStateException("keytool made no certificate", e);
    }
  }
}
