package dev.edgewise.cli.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntSupplier;

/** A loopback port here that leads to one inside a namespace, so a test reaches a cut-off node. */
final class Relay implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  private final ServerSocket listener = new ServerSocket(0, 100, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool();

  Relay(Namespace namespace, IntSupplier insidePort) throws IOException {
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = listener.accept();
              threads.execute(() -> serve(client, namespace, insidePort));
            }
          } catch (IOException closed) {
            threads.shutdown();
          }
        });
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  private void serve(Socket client, Namespace namespace, IntSupplier insidePort) {
    try (client;
        Socket server = namespace.newSocket().socket()) {
      server.connect(new InetSocketAddress(LOOPBACK, insidePort.getAsInt()));
      threads.execute(() -> copy(client, server));
      copy(server, client);
    } catch (IOException | ExecutionException | InterruptedException nodeIsDown) {
      // The client sees its connection close.
    }
  }

  private static void copy(Socket from, Socket to) {
    try (to) {
      to.setTcpNoDelay(true);
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException oneEndLeft) {
      // Closing tells the other end.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
