package io.dueloop.agent.internal.hook;

import static java.util.Objects.requireNonNull;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.NoSuchAlgorithmException;
import java.util.Properties;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A boot's default {@code SSLContext}, and so its own cache of sessions. */
public final class TlsDefaults {
  private static final String KEYS = "javax.net.ssl.keyStore";
  private static final String TRUST = "javax.net.ssl.trustStore";

  private TlsDefaults() {}

  public static SSLContext context() throws NoSuchAlgorithmException {
    SSLContext own = NetworkDefaults.get(SSLContext.class, null);
    if (own == null) {
      try {
        own = newContext(System.getProperties());
      } catch (GeneralSecurityException | IOException e) {
        throw new NoSuchAlgorithmException("Cannot make the default SSLContext: " + e, e);
      }
      setContext(own);
    }
    return own;
  }

  public static void setContext(SSLContext own) {
    NetworkDefaults.set(SSLContext.class, requireNonNull(own));
  }

  public static SSLSocketFactory factory() {
    SSLSocketFactory own = NetworkDefaults.get(SSLSocketFactory.class, null);
    if (own == null) {
      own = (SSLSocketFactory) SSLSocketFactory.getDefault();
      setFactory(own);
    }
    return own;
  }

  public static void setFactory(@Nullable SSLSocketFactory own) {
    if (own == null) {
      throw new IllegalArgumentException("no default SSLSocketFactory specified");
    }
    NetworkDefaults.set(SSLSocketFactory.class, own);
  }

  /**
   * The JDK reads its stores once for the JVM, from the real disk. Those that the boot names itself
   * are read here, from the host's.
   */
  private static SSLContext newContext(Properties boot)
      throws GeneralSecurityException, IOException {
    KeyStore keys = ownStore(boot, KEYS);
    KeyStore trusted = ownStore(boot, TRUST);
    char[] password = passwordOf(boot, KEYS);
    Preemption.goOutside();
    try {
      if (keys == null && trusted == null) {
        return SSLContext.getInstance("Default");
      }
      KeyManagerFactory ours =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      ours.init(keys, password);
      TrustManagerFactory theirs =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      theirs.init(trusted);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(ours.getKeyManagers(), theirs.getTrustManagers(), null);
      return context;
    } finally {
      Preemption.comeBack();
    }
  }

  private static @Nullable KeyStore ownStore(Properties boot, String property)
      throws GeneralSecurityException, IOException {
    if (!boot.stringPropertyNames().contains(property)) {
      return null; // A boot lists only the properties that it has set.
    }
    KeyStore store =
        KeyStore.getInstance(boot.getProperty(property + "Type", KeyStore.getDefaultType()));
    try (InputStream file = new FileInputStream(boot.getProperty(property))) {
      store.load(file, passwordOf(boot, property));
    }
    return store;
  }

  private static char @Nullable [] passwordOf(Properties boot, String property) {
    String password = boot.getProperty(property + "Password");
    return password == null ? null : password.toCharArray();
  }
}
