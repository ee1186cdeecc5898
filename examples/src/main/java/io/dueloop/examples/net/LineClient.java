package io.dueloop.examples.net;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dueloop.examples.CommandLine;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.task.Async;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * Sends each line of its input, and prints the line that comes back. Given a certificate to trust,
 * it uses TLS.
 */
final class LineClient {
  private LineClient() {}

  public static void main(String[] args) {
    String usage = "line-client HOST PORT [CERTIFICATE.pem]";
    CommandLine.require(args.length == 2 || args.length == 3, usage);
    int port = CommandLine.port(args[1], usage);
    CommandLine.run(
        () -> {
          try (Connection server =
              args.length == 2
                  ? Net.connect(args[0], port)
                  : Net.connectTls(args[0], port, Async.toThread(() -> trusting(args[2])))) {
            converse(server);
          }
        });
  }

  private static void converse(Connection server) throws IOException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = Async.toThread(() -> input.readLine())) != null; ) {
      server.write(line + "\n");
      String reply = server.readLine();
      if (reply == null) {
        throw new EOFException("The server closed the connection without a reply.");
      }
      System.out.println(reply);
    }
  }

  private static SSLContext trusting(String file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (InputStream pem = Files.newInputStream(Path.of(file))) {
      store.setCertificateEntry(
          "server", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
