package dev.edgewise.api;

import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.api.internal.client.Target;
import dev.edgewise.api.internal.format.Tags;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which jobs to act on. It is immutable: each method returns a new selection. */
public final class JobSelection {
  private final Map<String, String> parameters;

  private JobSelection(Map<String, String> parameters) {
    this.parameters = parameters;
  }

  /** Selects the newest jobs that the token may see, at every home in reach. */
  public static JobSelection all() {
    return new JobSelection(Map.of());
  }

  public JobSelection state(JobState state) {
    return with("state", state.label());
  }

  /** Selects the jobs that are in any of these states. */
  public JobSelection states(Collection<JobState> states) {
    return with("states", states.stream().map(JobState::label).collect(Collectors.joining(",")));
  }

  /** Selects the jobs that have all of these tags, besides those given before. */
  public JobSelection tags(Map<String, String> tags) {
    String before = parameters.get("tags");
    Map<String, String> all = new TreeMap<>(before == null ? Map.of() : Tags.parse(before));
    all.putAll(tags);
    return with("tags", all.isEmpty() ? null : Tags.format(Tags.check(all)));
  }

  /** Selects the tasks of an array, which no other selection takes. */
  public JobSelection array(String id) {
    return tags(Map.of(Tags.ARRAY, id));
  }

  public JobSelection pipeline(String name) {
    return tags(Map.of(Tags.PIPELINE, name));
  }

  /** Selects the jobs that were submitted then or later, or the events from then on. */
  public JobSelection since(Instant time) {
    return with("since", time.toString());
  }

  public JobSelection home(String node) {
    return with("home", node);
  }

  /** Only an admin token may name a tenant other than its own. */
  public JobSelection tenant(String tenant) {
    return with("tenant", tenant);
  }

  /** Sets the most jobs on a page, which is 100 otherwise. */
  public JobSelection limit(int jobs) {
    return with("limit", Integer.toString(jobs));
  }

  /**
   * Continues at an earlier {@link Page#next} or {@link JobEvent#cursor}; with null, starts anew.
   */
  public JobSelection cursor(@Nullable String next) {
    return with("cursor", next);
  }

  Target on(String route) {
    Target target = new Target(route);
    for (Map.Entry<String, String> parameter : parameters.entrySet()) {
      target = target.with(parameter.getKey(), parameter.getValue());
    }
    return target;
  }

  /** The routes that cancel, count and rerun know only {@code states}, and not {@code state}. */
  Target onBulkRoute(String route) {
    String state = parameters.get("state");
    return state == null || parameters.containsKey("states")
        ? on(route)
        : with("state", null).with("states", state).on(route);
  }

  EventRequest events(List<String> ids) {
    Map<String, String> rest = new TreeMap<>(parameters);
    List<String> states =
        Stream.of("state", "states")
            .flatMap(name -> Stream.ofNullable(rest.remove(name)))
            .flatMap(labels -> Stream.of(labels.split(",")))
            .filter(label -> !label.isEmpty())
            .toList();
    String tags = rest.remove("tags");
    EventRequest request =
        new EventRequest(
            ids,
            states,
            tags == null ? Map.of() : Tags.parse(tags),
            rest.remove("home"),
            rest.remove("tenant"),
            rest.remove("since"),
            rest.remove("cursor"),
            null);
    if (!rest.isEmpty()) {
      throw new IllegalArgumentException("events cannot be selected by " + rest.keySet());
    }
    return request;
  }

  private JobSelection with(String parameter, @Nullable String value) {
    Map<String, String> changed = new TreeMap<>(parameters);
    changed.compute(parameter, (name, earlier) -> value);
    return new JobSelection(changed);
  }
}
