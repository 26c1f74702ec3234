package dev.edgewise.node.fleet;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.gang.Seating;
import dev.edgewise.node.journal.JobFilter;
import dev.edgewise.node.link.LinkMessage;
import dev.edgewise.node.protocol.Notes;
import dev.edgewise.node.service.Services;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The duties that make a node its fleet's coordinator. They are called on its loop. */
public interface Coordination {
  /** Returns this node's own membership. Called once before the loop exists, and may block. */
  Enrolled ownMembership();

  /** Returns the rule by which gangs get their devices. Called once, and may block. */
  Seating seating();

  /** Takes up what the journal held, before the node's core starts. */
  void recover(Services services, Notes notes, Context context);

  Future<?> answer(FleetQuery<?> query);

  /** Completes when the roster has this node's addresses, so that it can invite others. */
  Future<?> start(Services services, FleetMember self, Context context, Roster.Contact contact);

  Future<Enrolled> enrol(LinkMessage.Enrol request);

  /** Records where a member is now. */
  void announce(String node, Roster.Contact contact);

  /** A null site lets the new node name its own. */
  Future<Admin.NewInvitation> invite(@Nullable String site, Duration validFor);

  Future<Void> revoke(String node);

  /** Returns what was last seen of the jobs of a home that is out of reach. */
  Query.Listing lastSeen(String home, JobFilter filter);
}
