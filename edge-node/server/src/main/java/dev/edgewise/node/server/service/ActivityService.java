package dev.edgewise.node.server.service;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.content.CacheStats;
import dev.edgewise.node.content.ContentStores;
import dev.edgewise.node.core.NodeStatus;
import dev.edgewise.node.core.learning.LearningCurve;
import dev.edgewise.node.core.learning.Models;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.worker.AttemptHistory;
import dev.edgewise.node.model.job.TimeForecasts;
import dev.edgewise.node.server.access.Caller;
import dev.edgewise.node.support.Calls;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what the nodes have been doing, and answers for this one. */
public final class ActivityService {
  private static final int TRACKS_IN_ALL = 3_000;
  private static final int LEAST_TRACKS_EACH = 20;
  private static final int MAX_MODEL_CURVES = 8;

  /**
   * The answers of the nodes that gave one, and who asked. The coordinator is null outside a fleet.
   */
  public record Survey(
      String node,
      @Nullable String coordinator,
      Admin.Role role,
      String tenant,
      List<Activity> items,
      List<String> unreachable) {}

  private final NodeStatus status;
  private final Peers peers;
  private final Calls calls;
  private final FleetService fleet;
  private final Models models;
  private final ContentStores stores;

  public ActivityService(
      NodeStatus status,
      Peers peers,
      Calls calls,
      FleetService fleet,
      Models models,
      ContentStores stores) {
    this.status = status;
    this.peers = peers;
    this.calls = calls;
    this.fleet = fleet;
    this.models = models;
    this.stores = stores;
    calls.serveAtOnce(Activity.Get.class, this::own);
  }

  public Future<Survey> survey(Caller caller, Duration window) {
    String tenant = caller.tenantListed(null);
    Set<String> nodes = peers.homes();
    Activity.Get query =
        new Activity.Get(tenant, window, Math.max(LEAST_TRACKS_EACH, TRACKS_IN_ALL / nodes.size()));
    return calls
        .askEach(nodes, node -> query)
        .map(
            answers ->
                new Survey(
                    peers.self().name(),
                    fleet.isInFleet() ? fleet.coordinator() : null,
                    caller.role(),
                    caller.tenant(),
                    answers.results().toList(),
                    answers.failedNodes()));
  }

  private Activity own(Activity.Get query) {
    AttemptHistory.Extract extract =
        status.recentAttempts(query.tenant(), query.window(), query.maxTracks());
    Map<String, List<LearningCurve.Point>> curves = new TreeMap<>(models.curves(MAX_MODEL_CURVES));
    curves.put("run-times", extract.forecastError());
    return new Activity(
        peers.self().name(),
        extract.tracks(),
        extract.cutShort(),
        extract.attemptsEnded(),
        status.unfinishedJobs(),
        links(),
        cache(),
        curves,
        tenants(query.tenant()),
        extract.busySlots(),
        status.tasksToCome());
  }

  private List<Activity.Tenant> tenants(@Nullable String only) {
    return Stream.ofNullable(status.report().load().queue())
        .flatMap(queue -> queue.tenants().stream())
        .filter(load -> only == null || only.equals(load.tenant()))
        .map(load -> new Activity.Tenant(load.tenant(), load.share(), load.cpus()))
        .toList();
  }

  private List<Activity.SiteLink> links() {
    return peers.all().stream()
        .collect(
            Collectors.groupingBy(peer -> peer.profile().site(), TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(site -> link(site.getKey(), site.getValue()))
        .toList();
  }

  private static Activity.SiteLink link(String site, List<Peer> peers) {
    return new Activity.SiteLink(
        site,
        peers.stream().anyMatch(Peer::isUp),
        peers.stream()
            .filter(Peer::isUp)
            .flatMap(peer -> peer.roundTrip().stream())
            .map(outlook -> TimeForecasts.shown(outlook).mean())
            .min(Comparator.naturalOrder())
            .orElse(null),
        Durations.ofMicros(peers.stream().mapToLong(Peer::ageMicros).min().orElseThrow()));
  }

  private Activity.Cache cache() {
    return new Activity.Cache(
        Stream.of(CacheStats.Service.values())
            .collect(
                Collectors.toMap(
                    service -> service.name().toLowerCase(Locale.ROOT), stores.stats()::bytes)),
        stores.chunks().bytes());
  }
}
