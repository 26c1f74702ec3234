package dev.edgewise.cli.verbs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.api.internal.client.BridgeRequest;
import dev.edgewise.loadtests.stations.ControllerLink;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import javax.net.SocketFactory;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/** A blocking connection to a node's TCP bridge, for one thread. */
final class BridgeSocket implements ControllerLink {
  private static final int TIMEOUT_MS = 5_000;

  private final Socket socket;
  private final String authorization;
  private final DataInputStream in;
  private final OutputStream out;

  private BridgeSocket(Socket socket, String authorization) throws IOException {
    this.socket = socket;
    this.authorization = authorization;
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new BufferedOutputStream(socket.getOutputStream());
  }

  static BridgeSocket open(SocketFactory sockets, InetSocketAddress bridge, String authorization)
      throws IOException {
    Socket socket = sockets.createSocket();
    try {
      if (socket instanceof SSLSocket tls) {
        SSLParameters checked = tls.getSSLParameters();
        checked.setEndpointIdentificationAlgorithm("HTTPS");
        tls.setSSLParameters(checked);
      }
      socket.setTcpNoDelay(true);
      socket.setSoTimeout(TIMEOUT_MS);
      socket.connect(bridge, TIMEOUT_MS);
      return new BridgeSocket(socket, authorization);
    } catch (IOException failure) {
      socket.close();
      throw failure;
    }
  }

  @Override
  public <T> List<T> ask(String address, List<? extends Record> requests, Class<T> answer)
      throws IOException {
    for (int index = 0; index < requests.size(); index++) {
      out.write(
          BridgeRequest.frame(
              address,
              Integer.toString(index),
              Map.of(Addresses.AUTHORIZATION, authorization),
              requests.get(index)));
    }
    out.flush();
    Map<Integer, T> answers = new TreeMap<>();
    while (answers.size() < requests.size()) {
      JsonNode frame = readFrame();
      if (!frame.has("body")) {
        throw new EdgewiseException(
            frame.path("failureCode").asInt(), frame.path("message").asText());
      }
      answers.put(
          frame.path("address").asInt(), Wire.mapper().treeToValue(frame.get("body"), answer));
    }
    return List.copyOf(answers.values());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }

  private JsonNode readFrame() throws IOException {
    try {
      int length = in.readInt();
      if (length <= 0 || length > Wire.MAX_REPLY_BYTES) {
        throw new IOException("it sent something other than a bridge frame");
      }
      byte[] json = new byte[length];
      in.readFully(json);
      return Wire.mapper().readTree(json);
    } catch (EOFException closed) {
      throw new IOException("it closed the connection", closed);
    }
  }
}
