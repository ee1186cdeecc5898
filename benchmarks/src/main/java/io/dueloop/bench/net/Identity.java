package io.dueloop.bench.net;

import io.dueloop.stress.SelfSigned;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The TLS identity that clients and servers share. It is made when first asked for. */
final class Identity {
  private static @Nullable Path keyStore;
  private static @Nullable SSLContext context;

  private Identity() {}

  static synchronized Path keyStore() throws IOException, InterruptedException {
    if (keyStore == null) {
      keyStore = SelfSigned.newKeyStore();
    }
    return keyStore;
  }

  static synchronized SSLContext context()
      throws IOException, InterruptedException, GeneralSecurityException {
    if (context == null) {
      context = new SelfSigned(keyStore()).newContext();
    }
    return context;
  }
}
