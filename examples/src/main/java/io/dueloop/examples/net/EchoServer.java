package io.dueloop.examples.net;

import io.dueloop.examples.CommandLine;
import io.dueloop.net.Connection;
import io.dueloop.net.Net;
import io.dueloop.net.NetOptions;
import io.dueloop.net.Server;
import io.dueloop.net.Tls;
import io.dueloop.task.Async;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Sends every byte back, in plain text or through TLS. */
final class EchoServer {
  private EchoServer() {}

  public static void main(String[] args) {
    String usage = "echo-server PORT [KEYSTORE.p12 PASSWORD]";
    CommandLine.require(args.length == 1 || args.length == 3, usage);
    InetSocketAddress at = new InetSocketAddress("127.0.0.1", CommandLine.port(args[0], usage));
    CommandLine.run(
        () -> {
          NetOptions options = NetOptions.defaults();
          if (args.length == 3) {
            options =
                options.withTls(Async.toThread(() -> identity(args[1], args[2].toCharArray())));
          }
          Server server = Net.listen(at, options, EchoServer::echo);
          System.out.println("Listening on 127.0.0.1:" + server.port());
          server.serveForever();
        });
  }

  private static void echo(Connection connection) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(16 << 10);
    while (connection.read(buffer.clear()) >= 0) {
      connection.write(buffer.flip());
    }
  }

  private static Tls identity(String file, char[] password)
      throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    try (InputStream bytes = Files.newInputStream(Path.of(file))) {
      store.load(bytes, password);
    }
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return Tls.server(context);
  }
}
