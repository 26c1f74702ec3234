package dev.edgewise.node.core.schedule;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.home.OpenJob;
import dev.edgewise.node.core.port.Reply;
import dev.edgewise.node.model.job.Queries;
import dev.edgewise.node.model.schedule.ScheduleRecord.Started;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A schedule's latest job, or its latest for each node, followed until it has ended. */
final class LatestJobs {
  private static final String UNKNOWN = "unknown";

  private final Schedules.Parts parts;
  private final String tenant;
  private final Map<String, Started> byNode = new TreeMap<>();

  LatestJobs(Schedules.Parts parts, String tenant, List<Started> jobs) {
    this.parts = parts;
    this.tenant = tenant;
    jobs.forEach(job -> byNode.put(job.node(), job));
  }

  List<Started> all() {
    return List.copyOf(byNode.values());
  }

  void started(String node, String id) {
    byNode.put(node, new Started(node, id, parts.self(), null));
  }

  Optional<Started> unfinishedOn(String node) {
    return Optional.ofNullable(byNode.get(node)).filter(job -> job.ending() == null);
  }

  /** Forgets the nodes that no longer match. */
  void keepOnly(Collection<String> nodes) {
    byNode.keySet().retainAll(Set.copyOf(nodes));
  }

  Map<String, Long> countByState() {
    Map<String, Long> counts = new TreeMap<>();
    for (Started job : byNode.values()) {
      String state =
          job.ending() != null
              ? job.ending()
              : open(job).map(open -> open.toJob().state()).orElse(JobState.RUNNING).label();
      counts.merge(state, 1L, Long::sum);
    }
    return counts;
  }

  /** Learns which have ended, and says whether any has. It may do so from inside the call. */
  void review(Consumer<Boolean> changed) {
    List<Started> gone =
        byNode.values().stream()
            .filter(job -> job.ending() == null && open(job).isEmpty())
            .toList();
    Reply.forAll(
        gone,
        (job, done) -> lookUp(job, job.home(), done),
        Reply.always(
            () ->
                changed.accept(
                    gone.stream().anyMatch(job -> !job.equals(byNode.get(job.node()))))));
  }

  private void lookUp(Started job, String home, Reply<Boolean> done) {
    parts
        .calls()
        .ask(
            home,
            new Queries.GetJob(tenant, job.id(), Duration.ZERO),
            Reply.of(
                found -> {
                  JobState state = found.job().state();
                  record(job, home, state.isFinal() ? state.label() : null);
                  done.ok(true);
                },
                refusal -> {
                  if (home.equals(parts.self())) {
                    // Waiting for a home that may never return would stop the schedule for good.
                    record(job, home, UNKNOWN);
                    done.ok(true);
                  } else {
                    // The home that has handed on the schedule hands on its jobs too.
                    lookUp(job, parts.self(), done);
                  }
                }));
  }

  private void record(Started job, String home, @Nullable String ending) {
    byNode.replace(job.node(), job, new Started(job.node(), job.id(), home, ending));
  }

  private Optional<OpenJob> open(Started job) {
    return job.home().equals(parts.self())
        ? parts.jobs().accepted(tenant, job.id())
        : Optional.empty();
  }
}
