package dev.edgewise.node.server;

import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.port.CloudBroker;
import dev.edgewise.node.core.port.PeerSender;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.node.BoardEntry;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.http.HttpRoutes;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.link.Registrar;
import io.vertx.core.Future;
import java.util.function.Supplier;

/**
 * The duties that make a node its fleet's coordinator. They are called on its loop unless they say
 * otherwise.
 */
public interface Coordination extends Registrar {
  /** Returns this node's own membership. Called once before the loop exists, and may block. */
  Membership ownMembership();

  /** Returns the rule by which gangs get their devices. Called once, and may block. */
  GangPlacer gangPlacer();

  /** Adds its routes and queries, after every feature's. */
  void install(Feature.Parts parts, HttpRoutes routes);

  /** Returns its cloud tiers. Called once, after {@link #install}. */
  CloudBroker cloud(PeerSender sender, Supplier<BoardEntry> ownEntry, JobLogs logs);

  /**
   * Completes when the roster has this node's addresses and tokens, so that it can invite others.
   */
  Future<?> start(FleetMember self, TokenStore tokens, Roster.Contact contact);

  /** Returns what was last seen of the jobs of a home that is out of reach. */
  Queries.Listing lastSeen(String home, JobFilter filter);
}
