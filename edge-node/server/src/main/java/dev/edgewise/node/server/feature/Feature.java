package dev.edgewise.node.server.feature;

import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.Journal;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.journal.Notes;
import dev.edgewise.node.server.access.Tokens;
import dev.edgewise.node.server.bus.BusOperations;
import dev.edgewise.node.server.http.HttpRoutes;
import dev.edgewise.node.server.metrics.NodeMetrics;
import dev.edgewise.node.server.service.FleetService;
import dev.edgewise.node.support.Calls;
import dev.edgewise.node.transport.trust.SiteKey;
import io.vertx.core.Context;
import java.net.InetAddress;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * A part of the node that another module supplies, found through {@link ServiceLoader}.
 *
 * @param <S> a record whose components are top-level keys of the settings. Their defaults are in
 *     the {@code defaults.yaml} beside it.
 */
public interface Feature<S extends Record> {
  /** What a feature is built from. The context is the loop's. */
  record Parts(
      Loop loop,
      Context context,
      Journal journal,
      Notes notes,
      Peers peers,
      Calls calls,
      Models models,
      FleetService fleet) {}

  /** Where it adds what it serves. Peer queries go to {@link Calls#serve}. */
  record Registry(
      HttpRoutes routes, BusOperations bus, NodeMetrics metrics, Boards boards, Sockets sockets) {}

  /**
   * What a feature needs for ports of its own.
   *
   * @param certificate what clients are shown; null if they come without TLS
   * @param onStop takes what must be closed when the node stops, which may block
   */
  record Sockets(
      InetAddress forClients,
      @Nullable KeyManager certificate,
      Tokens tokens,
      InetAddress forSite,
      SiteKey siteKey,
      Consumer<AutoCloseable> onStop) {}

  /** Opens a board that the node's site shares. */
  interface Boards {
    /** Returns what publishes this node's entry. The reader gets every node's, on the loop. */
    <T> Consumer<T> open(String kind, Class<T> type, Consumer<T> reader);
  }

  Class<S> settingsType();

  /** Throws an {@link IllegalArgumentException} for settings that only a coordinator may have. */
  default void checkForMember(S settings) {}

  /** Called once on the loop, before the node's core starts. */
  void install(S settings, Parts parts, Registry registry);
}
