package dev.edgewise.node.transport.link;

import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.trust.Crypto;
import dev.edgewise.node.transport.trust.MutualTls;
import dev.edgewise.node.transport.trust.PeerCheck;
import dev.edgewise.node.transport.trust.StoredKey;
import io.vertx.core.buffer.Buffer;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

/** Trades an invitation for a membership, once, before the node starts. It blocks. */
public final class Enrolment {
  private static final int TIMEOUT_MILLIS = 15_000;

  private Enrolment() {}

  /** Asks at each of the invitation's endpoints, until one enrols the node. */
  public static LinkMessage.Enrolled redeem(
      Invitation invitation,
      String name,
      String site,
      List<String> hosts,
      StoredKey key,
      boolean standby) {
    LinkMessage.Enrol request =
        new LinkMessage.Enrol(
            invitation.secret(),
            name,
            site,
            key.publicKey(),
            new Roster.Contact(null, null, hosts),
            standby);
    Set<String> refusals = new LinkedHashSet<>();
    List<String> failures = new ArrayList<>();
    for (Invitation.Endpoint endpoint : invitation.endpoints()) {
      try {
        LinkMessage answer = exchange(endpoint, request);
        if (answer instanceof LinkMessage.Enrolled enrolled) {
          return enrolled;
        }
        String reason =
            answer instanceof LinkMessage.Refused refused ? refused.reason() : "no reason given";
        if (reason.equals(Registrar.NOT_ACTING)) {
          failures.add(endpoint.address() + ": " + reason);
        } else {
          refusals.add(reason);
        }
      } catch (IOException | GeneralSecurityException e) {
        failures.add(endpoint.address() + ": " + e.getMessage());
      }
    }

    if (refusals.isEmpty()) {
      throw new StartupException(
          "cannot reach the coordinator at " + String.join("; or at ", failures));
    }
    throw new IllegalArgumentException("the coordinator refused: " + String.join("; ", refusals));
  }

  private static LinkMessage exchange(Invitation.Endpoint endpoint, LinkMessage request)
      throws IOException, GeneralSecurityException {
    SSLContext tls = SSLContext.getInstance(MutualTls.PROTOCOL);
    tls.init(
        null,
        new TrustManager[] {
          new PeerCheck(
              shown -> Crypto.fingerprint(shown.getPublicKey()).equals(endpoint.pin()),
              "what answers there is not the coordinator that made the invitation")
        },
        null);
    InetSocketAddress address =
        Hosts.parse(endpoint.address()).orElseThrow(() -> new IOException("that is no address"));
    try (SSLSocket socket = (SSLSocket) tls.getSocketFactory().createSocket()) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setApplicationProtocols(new String[] {Frames.PROTOCOL});
      socket.setSSLParameters(parameters);
      socket.connect(
          new InetSocketAddress(address.getHostString(), address.getPort()), TIMEOUT_MILLIS);
      socket.setSoTimeout(TIMEOUT_MILLIS);
      socket.startHandshake();
      if (!Frames.PROTOCOL.equals(socket.getApplicationProtocol())) {
        return new LinkMessage.Refused("it runs an older release, and needs an upgrade first");
      }
      socket.getOutputStream().write(Frames.encode(request).getBytes());
      DataInputStream in = new DataInputStream(socket.getInputStream());
      return Frames.decode(Buffer.buffer(in.readNBytes(Math.min(in.readInt(), Frames.MAX_BYTES))))
          .orElseThrow(() -> new IOException("this release cannot read its answer"));
    }
  }
}
