package dev.edgewise.node.core.function;

import static java.util.Objects.requireNonNull;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobOutput;
import dev.edgewise.node.core.peers.Peers;
import dev.edgewise.node.core.port.JobFiles;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.function.Definition;
import dev.edgewise.node.model.node.NodeProfile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Copies the files that were uploaded with functions to this node, without waiting for a call to
 * need them. By then the site may be cut off.
 */
final class Uploads {
  private static final int SOURCES_TRIED = 8;
  private static final int COPIES_AT_ONCE = 2;
  private static final long RETRY_MICROS = 10_000_000;

  private final Loop loop;
  private final Peers peers;
  private final JobFiles files;
  private final Definitions definitions;

  /** The ids of the versions in force whose uploads are here. */
  private final Set<String> complete = new HashSet<>();

  private final Map<String, Long> retryAt = new HashMap<>();
  private int copying;
  private int turn;

  Uploads(Loop loop, Peers peers, JobFiles files, Definitions definitions) {
    this.loop = loop;
    this.peers = peers;
    this.files = files;
    this.definitions = definitions;
  }

  /** Returns the digests of the objects that must stay. */
  Stream<String> inUse() {
    return withUploads().flatMap(version -> uploadsOf(version).stream()).map(JobOutput::sha256);
  }

  /** Goes on with those that are missing. Call it about once a second. */
  void tick() {
    List<Definition> wanted = withUploads().toList();
    Set<String> ids = wanted.stream().map(Definition::id).collect(Collectors.toSet());
    complete.retainAll(ids);
    retryAt.keySet().retainAll(ids);
    for (Definition version : wanted) {
      if (copying < COPIES_AT_ONCE
          && !complete.contains(version.id())
          && loop.nowMicros() >= retryAt.getOrDefault(version.id(), 0L)) {
        copying++;
        retryAt.put(version.id(), Long.MAX_VALUE);
        fetch(
            version,
            Reply.<Boolean>of(
                    here -> {
                      complete.add(version.id());
                      loop.later(this::tick);
                    },
                    refusal -> retryAt.put(version.id(), loop.nowMicros() + RETRY_MICROS))
                .following(() -> copying--));
      }
    }
  }

  /**
   * Answers once a version's uploads are on this node's disk. It may do so from inside the call.
   */
  void fetch(Definition version, Reply<Boolean> here) {
    if (uploadsOf(version).isEmpty()) {
      here.ok(true);
    } else {
      fetch(version, sourcesOf(version).iterator(), null, here);
    }
  }

  /** Takes what only a draining node may have. What it lacks too is passed over. */
  void inherit(String from, Reply<Boolean> durable) {
    List<Definition> missing =
        withUploads().filter(version -> !complete.contains(version.id())).toList();
    Reply.forAll(missing, (version, done) -> inherit(from, version, done), durable);
  }

  private void inherit(String from, Definition version, Reply<Boolean> done) {
    files.collect(
        from,
        version.tenant(),
        uploadsOf(version),
        Reply.of(
            done::ok,
            refusal -> {
              if (refusal.isRetryable()) {
                done.refuse(refusal);
              } else {
                done.ok(false);
              }
            }));
  }

  private void fetch(
      Definition version,
      Iterator<String> sources,
      @Nullable EdgewiseException last,
      Reply<Boolean> here) {
    if (sources.hasNext()) {
      files.collect(
          sources.next(),
          version.tenant(),
          uploadsOf(version),
          Reply.of(here::ok, refusal -> fetch(version, sources, refusal, here)));
    } else {
      here.refuse(
          new EdgewiseException(
              503, "its uploaded files are not here yet: " + requireNonNull(last).getMessage()));
    }
  }

  /** This node comes first, as it may have them, and then its site, which spares a link. */
  private List<String> sourcesOf(Definition version) {
    List<NodeProfile> up = new ArrayList<>(peers.profilesUp().toList());
    Collections.rotate(up, turn++);
    up.sort(Comparator.comparing(peers::isInOtherSite));
    List<String> sources = new ArrayList<>(List.of(peers.self().name()));
    up.stream().limit(SOURCES_TRIED).map(NodeProfile::name).forEach(sources::add);
    if (!sources.contains(version.deployedBy())) {
      sources.add(version.deployedBy());
    }
    return sources;
  }

  private Stream<Definition> withUploads() {
    return definitions
        .all(null)
        .flatMap(function -> function.entry().definitions())
        .filter(version -> !uploadsOf(version).isEmpty());
  }

  private static List<JobOutput> uploadsOf(Definition version) {
    return version.spec().inputs().stream()
        .filter(input -> input.url() == null)
        .map(input -> new JobOutput(input.name(), requireNonNull(input.sha256()), 0))
        .toList();
  }
}
