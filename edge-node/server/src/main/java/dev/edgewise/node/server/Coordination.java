package dev.edgewise.node.server;

import dev.edgewise.node.core.cloud.CloudBroker;
import dev.edgewise.node.core.gang.GangPlacer;
import dev.edgewise.node.core.port.Duties;
import dev.edgewise.node.drivers.JobLogs;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.server.access.TokenStore;
import dev.edgewise.node.server.feature.Feature;
import dev.edgewise.node.server.http.HttpRoutes;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.link.Registrar;
import io.vertx.core.Future;

/**
 * What makes a node its fleet's coordinator, or a standby for it. The methods are called on its
 * loop unless they say otherwise. One that throws while the node starts fails the start.
 */
public interface Coordination extends Registrar {
  /** Returns this node's own membership. Called once before the loop exists, and may block. */
  Membership ownMembership();

  /** Returns the rule by which gangs get their devices. Called once, and may block. */
  GangPlacer gangPlacer();

  /**
   * Returns its cloud tiers. Called once, off the loop, and may block. It comes before {@link
   * #duties}, {@link #install} and {@link #start}.
   */
  CloudBroker.Tiers cloud(FleetMember self, Feature.Parts parts, JobLogs logs);

  /** Returns what a standby copies and takes over. */
  Duties duties();

  /** Adds its routes and queries, after every feature's. */
  void install(Feature.Parts parts, HttpRoutes routes);

  /**
   * Completes when the roster has this node's addresses, or at once if it may not change the
   * roster.
   */
  Future<?> start(TokenStore tokens, Roster.Contact contact);

  /** Returns what was last seen of the jobs of a home that is out of reach. */
  Queries.Listing lastSeen(String home, JobFilter filter);
}
