package dev.edgewise.node.store;

import dev.edgewise.node.support.StartupException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The journal's format: a list of steps, of which a file has had the first {@code user_version}.
 */
final class JournalSchema {
  private static final Logger LOG = LoggerFactory.getLogger(JournalSchema.class);

  /** Never change a step that a release has run. Append one, and test it on the older file. */
  static final List<Database.Task<?>> STEPS =
      List.of(
          script(
              """
          CREATE TABLE node (
            name TEXT NOT NULL,
            store TEXT NOT NULL,
            incarnation INTEGER NOT NULL,
            commits INTEGER NOT NULL,
            highest_pruned_key INTEGER NOT NULL);
          CREATE TABLE jobs (
            key INTEGER PRIMARY KEY,
            tenant TEXT NOT NULL,
            id TEXT NOT NULL,
            submitted_at TEXT NOT NULL,
            final_state TEXT,
            ended_at_ms INTEGER,
            history BLOB NOT NULL,
            spec BLOB NOT NULL,
            decision BLOB,
            UNIQUE (tenant, id));
          CREATE INDEX jobs_by_end ON jobs (ended_at_ms) WHERE ended_at_ms IS NOT NULL;
          CREATE TABLE runs (
            home TEXT NOT NULL,
            job INTEGER NOT NULL,
            dispatch INTEGER NOT NULL,
            outcome BLOB,
            PRIMARY KEY (home, job, dispatch)) WITHOUT ROWID;
          """),
          script(
              """
          CREATE TABLE notes (
            topic TEXT NOT NULL,
            name TEXT NOT NULL,
            value BLOB NOT NULL,
            PRIMARY KEY (topic, name));
          """),
          script(
              """
          ALTER TABLE node ADD COLUMN clock_ms INTEGER;
          ALTER TABLE node ADD COLUMN wall_ms INTEGER;
          ALTER TABLE jobs ADD COLUMN accepted_at_ms INTEGER;
          CREATE TABLE unreadable (
            origin TEXT NOT NULL,
            name TEXT NOT NULL,
            problem TEXT NOT NULL,
            content BLOB,
            PRIMARY KEY (origin, name));
          """),
          BinaryMigration::run,
          script(
              """
          ALTER TABLE jobs ADD COLUMN array_id TEXT;
          ALTER TABLE jobs ADD COLUMN rerun_as TEXT;
          CREATE INDEX jobs_by_array ON jobs (array_id, key);
          CREATE INDEX tasks_by_end ON jobs (ended_at_ms) WHERE ended_at_ms IS NOT NULL AND array_id IS NOT NULL;
          """),
          script(
              """
              CREATE TABLE copies (
                number INTEGER NOT NULL,
                key INTEGER NOT NULL,
                part TEXT NOT NULL,
                value BLOB NOT NULL,
                UNIQUE (number, key, part));
              CREATE TABLE runs_by_epoch (
                home TEXT NOT NULL,
                job INTEGER NOT NULL,
                dispatch INTEGER NOT NULL,
                outcome BLOB,
                epoch INTEGER NOT NULL DEFAULT 0,
                PRIMARY KEY (home, job, dispatch, epoch)) WITHOUT ROWID;
              INSERT INTO runs_by_epoch SELECT home, job, dispatch, outcome, 0 FROM runs;
              DROP TABLE runs;
              ALTER TABLE runs_by_epoch RENAME TO runs;
              """),
          // The tables stay as they are. A release that would pass over the CommitLog must not open
          // them.
          db -> true);

  private JournalSchema() {}

  /** Brings a file up to date. Each step happens wholly or not at all. */
  static void migrate(Database db, Path file, List<Database.Task<?>> steps) throws SQLException {
    long version = db.number("PRAGMA user_version");
    if (version > steps.size()) {
      throw new StartupException(
          "%s has format %d, from a newer Edgewise; this one reads up to format %d"
              .formatted(file, version, steps.size()));
    }
    if (version > 0 && version < steps.size()) {
      LOG.warn(
          "Converting {} from format {} to {}; a large one takes a while",
          file,
          version,
          steps.size());
    }
    for (int step = (int) version; step < steps.size(); step++) {
      Database.Task<?> change = steps.get(step);
      Database.Task<?> count = script("PRAGMA user_version = " + (step + 1));
      db.atomically(same -> List.of(change.run(same), count.run(same)));
    }
  }

  static Database.Task<?> script(String sql) {
    return db -> {
      db.script(sql);
      return true;
    };
  }
}
