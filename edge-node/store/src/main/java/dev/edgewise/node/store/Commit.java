package dev.edgewise.node.store;

import dev.edgewise.node.model.journal.JournalRecord;
import java.util.List;

/**
 * Records that became durable together.
 *
 * @param number one more than that of the commit before
 * @param bytes what it takes in the log
 */
record Commit(long number, JournalClock.Reading time, List<JournalRecord> records, int bytes) {}
