package dev.edgewise.node.service;

import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.node.calls.Activity;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.content.Shelves;
import dev.edgewise.node.content.Traffic;
import dev.edgewise.node.peers.Peer;
import dev.edgewise.node.protocol.LearningCurve;
import dev.edgewise.node.protocol.Outlooks;
import dev.edgewise.node.worker.Logbook;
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
public final class Activities {
  private static final int TRACKS_IN_ALL = 3_000;
  private static final int LEAST_TRACKS_EACH = 20;
  private static final int MAX_MODEL_CURVES = 8;

  /** The answers of the nodes that gave one. The coordinator is null outside a fleet. */
  public record Survey(
      String node, @Nullable String coordinator, List<Activity> items, List<String> unreachable) {}

  private final Services services;

  public Activities(Services services) {
    this.services = services;
  }

  /** A null tenant means all. */
  public Future<Survey> survey(@Nullable String tenant, Duration window) {
    Set<String> nodes = services.admin().homes(services.core());
    Query.GetActivity query =
        new Query.GetActivity(
            tenant, window, Math.max(LEAST_TRACKS_EACH, TRACKS_IN_ALL / nodes.size()));
    return services
        .calls()
        .askEach(nodes, node -> query)
        .map(
            answers ->
                new Survey(
                    services.core().profile().name(),
                    services.admin().isInFleet() ? services.admin().coordinator() : null,
                    answers.values().stream()
                        .filter(Future::succeeded)
                        .map(Future::result)
                        .toList(),
                    answers.entrySet().stream()
                        .filter(answer -> answer.getValue().failed())
                        .map(Map.Entry::getKey)
                        .toList()));
  }

  Activity own(Query.GetActivity query) {
    Logbook logbook = services.core().worker().logbook();
    Logbook.Extract extract = logbook.extract(query.tenant(), query.window(), query.maxTracks());
    Map<String, List<LearningCurve.Point>> curves =
        new TreeMap<>(services.models().curves(MAX_MODEL_CURVES));
    curves.put("run-times", logbook.forecastError());
    return new Activity(
        services.core().profile().name(),
        extract.tracks(),
        extract.cutShort(),
        logbook.attemptsEnded(),
        services.core().home().jobs().size(),
        links(),
        cache(services.content().shelves()),
        curves);
  }

  private List<Activity.SiteLink> links() {
    return services.core().peers().all().stream()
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
            .map(outlook -> Outlooks.shown(outlook).mean())
            .min(Comparator.naturalOrder())
            .orElse(null),
        Durations.ofMicros(peers.stream().mapToLong(Peer::ageMicros).min().orElseThrow()));
  }

  private static Activity.Cache cache(Shelves shelves) {
    return new Activity.Cache(
        Stream.of(Traffic.Service.values())
            .collect(
                Collectors.toMap(
                    service -> service.name().toLowerCase(Locale.ROOT), shelves.traffic()::bytes)),
        shelves.chunks().bytes());
  }
}
