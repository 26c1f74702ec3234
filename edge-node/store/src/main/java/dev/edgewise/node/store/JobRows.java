package dev.edgewise.node.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads jobs. One that cannot be read is set aside, and a final record takes its place and id. */
final class JobRows {
  private static final String SELECT =
      "SELECT key, tenant, id, spec, submitted_at, history FROM jobs ";
  private static final String STAND_IN_HANDLER = "edgewise.unreadable";

  private final UnreadableTable unreadable = new UnreadableTable();
  private final List<JobRecord> standIns = new ArrayList<>();

  private JobRows() {}

  static List<JobRecord> select(Database db, String condition, @Nullable Object... parameters)
      throws SQLException {
    JobRows rows = new JobRows();
    List<JobRecord> jobs = db.query(SELECT + condition, rows::read, parameters);
    rows.unreadable.store(db);
    for (JobRecord standIn : rows.standIns) {
      JobTable.replace(db, standIn);
    }
    return jobs;
  }

  static String nameOf(long key, String tenant, String id) {
    return "job " + id + " of " + tenant + " (key " + key + ")";
  }

  private JobRecord read(ResultSet row) throws SQLException {
    long key = row.getLong(1);
    String tenant = row.getString(2);
    String id = row.getString(3);
    String name = nameOf(key, tenant, id);
    Optional<JobSpec> spec =
        unreadable.decode("spec", name, row.getBytes(4), json -> Wire.read(json, JobSpec.class));
    Optional<Instant> submitted =
        unreadable.decode(
            "time", name, row.getBytes(5), text -> Instant.parse(new String(text, UTF_8)));
    Optional<JobHistory> history =
        unreadable.decode(
            "history", name, row.getBytes(6), bytes -> Codec.decode(bytes, JobHistory.class));
    if (spec.isPresent() && submitted.isPresent() && history.isPresent()) {
      return new JobRecord(key, tenant, spec.get(), submitted.get(), history.get());
    }
    Instant at = submitted.orElse(Instant.EPOCH);
    JobRecord standIn =
        new JobRecord(
            key,
            tenant,
            spec.orElseGet(() -> JobSpec.handler(STAND_IN_HANDLER).id(id).build()),
            at,
            history
                .orElse(JobHistory.NEW)
                .lostUnlessOver("its record in the journal cannot be read, and was set aside", at));
    standIns.add(standIn);
    return standIn;
  }
}
