package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;

/** A way to a node that fails for good at the first submission, which never gets its answer. */
final class LosingProxy implements AutoCloseable {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final Pattern SUBMISSION = Pattern.compile("POST /v1/(jobs|pipelines|functions/)");

  private final ServerSocket listener = new ServerSocket(0, 100, LOOPBACK);
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final boolean delivers;
  private final Runnable beforeFailing;
  private volatile boolean sawSubmission;

  /** If it delivers, the node has accepted the submission when the way fails. */
  LosingProxy(Victim node, boolean delivers) throws IOException {
    this(node, delivers, () -> {});
  }

  LosingProxy(Victim node, boolean delivers, Runnable beforeFailing) throws IOException {
    this.beforeFailing = beforeFailing;
    this.delivers = delivers;
    int port = URI.create(node.process().url()).getPort();
    threads.execute(
        () -> {
          try {
            while (true) {
              Socket client = listener.accept();
              sockets.add(client);
              Socket server = new Socket(LOOPBACK, port);
              sockets.add(server);
              threads.execute(() -> copy(client, server, true));
              threads.execute(() -> copy(server, client, false));
            }
          } catch (IOException closed) {
            threads.shutdown();
          }
        });
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  boolean sawSubmission() {
    return sawSubmission;
  }

  private void copy(Socket from, Socket to, boolean isRequest) {
    byte[] bytes = new byte[1 << 16];
    try (to) {
      InputStream in = from.getInputStream();
      for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
        if (isRequest && SUBMISSION.matcher(new String(bytes, 0, count, UTF_8)).lookingAt()) {
          sawSubmission = true;
        }
        if (sawSubmission && !(isRequest && delivers)) {
          beforeFailing.run();
          close();
        }
        to.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException oneEndLeft) {
      // Closing tells the other end.
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
