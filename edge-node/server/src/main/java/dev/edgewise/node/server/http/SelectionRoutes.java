package dev.edgewise.node.server.http;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.AuditAction;
import dev.edgewise.api.internal.JobCounts;
import dev.edgewise.api.internal.Rerun;
import dev.edgewise.api.internal.format.Durations;
import dev.edgewise.api.internal.format.Tags;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.server.access.Action;
import dev.edgewise.node.server.service.JobListService;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The operations on many jobs at once, which a query selects. */
public final class SelectionRoutes {
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(30);

  private final JobListService lists;
  private final Loop loop;

  public SelectionRoutes(JobListService lists, Loop loop) {
    this.lists = lists;
    this.loop = loop;
  }

  public void addTo(HttpRoutes routes) {
    routes.json(
        "listJobs",
        Action.READ,
        request ->
            lists.page(selection(request, request.caller().tenantListed(request.text("tenant")))));
    routes.json(
        "countJobs",
        Action.READ,
        request -> {
          Duration wait =
              requireNonNullElse(request.parsed("wait", Durations::parse), Duration.ZERO);
          return lists.count(
              selection(request, request.tenant()), Collections.min(List.of(wait, LONGEST_HOLD)));
        });
    routes.json("cancelJobs", Action.CANCEL, this::cancel);
    routes.json("rerunJobs", Action.SUBMIT, this::rerun);
  }

  private Future<Rerun> rerun(ApiRequest request) {
    String tenant = request.tenant();
    JobListService.Selection selection = selection(request, tenant);
    List<String> ids =
        requireNonNullElse(request.parsed("ids", text -> List.of(text.split(","))), List.of());
    if (selection.criteria().equals(JobFilter.Criteria.NONE) == ids.isEmpty()) {
      throw new EdgewiseException(
          400, "say which jobs to run again, either with ids or with tags, states or since");
    }
    if (selection.criteria().states().stream()
        .anyMatch(state -> !state.isFinal() || state == JobState.SUCCEEDED)) {
      throw new EdgewiseException(
          400, "only jobs that are failed, timed-out, lost or cancelled can be run again");
    }
    return request.audited(
        lists.rerun(selection, ids),
        done ->
            AuditAction.JOB_RERUN
                .on(described(request))
                .of(tenant)
                .with(done.items().size() + " jobs"));
  }

  private static String described(ApiRequest request) {
    return Stream.of("ids", "tags", "states", "since", "home")
        .filter(name -> request.text(name) != null)
        .map(name -> name + " " + request.text(name))
        .collect(Collectors.joining("; "));
  }

  private Future<JobCounts> cancel(ApiRequest request) {
    String tenant = request.tenant();
    JobListService.Selection selection = selection(request, tenant);
    if (selection.criteria().equals(JobFilter.Criteria.NONE)) {
      throw new EdgewiseException(400, "say which jobs to cancel, with tags, states or since");
    }

    return request.audited(
        lists.cancel(selection),
        done ->
            AuditAction.JOB_CANCEL
                .on(described(request))
                .of(tenant)
                .with(done.of(any -> true) + " jobs"));
  }

  private JobListService.Selection selection(ApiRequest request, @Nullable String tenant) {
    return new JobListService.Selection(
        tenant,
        request.text("home"),
        request.parsed("state", JobState::named),
        request.number("limit", JobRoutes.DEFAULT_PAGE),
        request.text("cursor"),
        new JobFilter.Criteria(
            requireNonNullElse(request.parsed("states", SelectionRoutes::states), List.of()),
            requireNonNullElse(request.parsed("tags", Tags::parse), Map.of()),
            request.since(loop.wallTime())));
  }

  private static List<JobState> states(String text) {
    return Stream.of(text.split(",", -1))
        .map(String::strip)
        .map(JobState::named)
        .distinct()
        .toList();
  }
}
