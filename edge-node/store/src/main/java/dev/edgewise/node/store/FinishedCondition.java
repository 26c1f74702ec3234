package dev.edgewise.node.store;

import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.job.JobFilter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A filter as an SQL condition on the finished jobs. Nothing of the filter is in the text itself.
 */
record FinishedCondition(String sql, List<Object> parameters) {
  /** Keys follow the clock to within this, and being indexed they spare a search of older rows. */
  private static final Duration KEY_SLACK = Duration.ofSeconds(1);

  static FinishedCondition of(JobFilter filter) {
    StringBuilder sql = new StringBuilder("key < ? AND instr(?, ',' || final_state || ',')");
    List<Object> parameters = new ArrayList<>();
    parameters.add(filter.beforeKey());
    parameters.add(
        filter.finalStates().stream()
            .map(JobState::label)
            .collect(Collectors.joining(",", ",", ",")));
    if (filter.tenant() != null) {
      sql.append(" AND +tenant = ?");
      parameters.add(filter.tenant());
    }
    if (filter.criteria().array().isPresent()) {
      sql.append(" AND array_id = ?");
      parameters.add(filter.criteria().array().get());
    } else if (!filter.criteria().withTasks()) {
      sql.append(" AND array_id IS NULL");
    }
    Instant since = filter.criteria().since();
    if (since != null) {
      sql.append(" AND key >= ? AND julianday(submitted_at) >= julianday(?)");
      parameters.add(TimeUnit.SECONDS.toMicros(since.minus(KEY_SLACK).getEpochSecond()));
      parameters.add((since.isBefore(Instant.EPOCH) ? Instant.EPOCH : since).toString());
    }
    // Only the few rows that hold the tag's text are parsed, and a damaged one is passed over.
    filter
        .criteria()
        .tags()
        .forEach(
            (key, value) -> {
              sql.append(
                  " AND iif(instr(spec, ?) AND json_valid(CAST(spec AS TEXT)), json_extract(CAST(spec AS TEXT), ?) = ?, 0)");
              parameters.addAll(List.of(Wire.bytes(value), "$.tags.\"" + key + "\"", value));
            });
    return new FinishedCondition(sql.toString(), parameters);
  }

  /** Returns its parameters, followed by those of the rest of a statement. */
  Object[] and(Object... more) {
    return Stream.concat(parameters.stream(), Stream.of(more)).toArray();
  }
}
